name: NOLOOP hides a client's own change of a timeout, and not the expiry
tags: [tracking]
protocol: 3
steps:
  - {cmd: CLIENT TRACKING ON NOLOOP, client: cache}
  - SET a v
  - {cmd: GET a, client: cache}
  - {cmd: PEXPIRE a 100, client: cache}
  - {cmd: PING, client: cache, pushes: []}
  - {cmd: GET a, client: cache}
  - advance: 1s
  - {cmd: PING, client: cache, pushes: [invalidate a]}

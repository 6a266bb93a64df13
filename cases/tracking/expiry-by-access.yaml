name: A dead key is invalidated when another client reclaims it, and not before
tags: [tracking]
protocol: 3
active_expiry: off
steps:
  - {cmd: CLIENT TRACKING ON, client: cache}
  - SET a v PX 10
  - {cmd: TTL a, client: cache}
  - advance: 40ms
  - {cmd: PING, client: cache, pushes: []}
  - EXISTS a
  - {cmd: PING, client: cache, pushes: [invalidate a]}

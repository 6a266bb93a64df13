name: A client that has read a key is told once when the cycle reclaims it
tags: [tracking]
protocol: 3
steps:
  - {cmd: CLIENT TRACKING ON, client: cache}
  - SET a v PX 100
  - SET unread v PX 100
  - {cmd: GET a, client: cache}
  - advance: 100ms
  - {cmd: PING, client: cache, pushes: []}
  - advance: 1s
  - {cmd: PING, client: cache, pushes: [invalidate a]}
  - SET a w
  - {cmd: PING, client: cache, pushes: []}

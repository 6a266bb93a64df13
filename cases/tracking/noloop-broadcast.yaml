name: With BCAST and NOLOOP, a client is told of a dead key that it reclaims itself
tags: [tracking]
protocol: 3
active_expiry: off
steps:
  - {cmd: CLIENT TRACKING ON BCAST NOLOOP, client: cache}
  - {cmd: SET a v PX 10, client: cache}
  - advance: 40ms
  - {cmd: GET a, client: cache, expect: null, pushes: []}
  - {cmd: PING, client: cache, pushes: [invalidate a]}

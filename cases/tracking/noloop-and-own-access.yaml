name: With NOLOOP, a client that reclaims a key it has read is told so only by early releases
tags: [tracking]
requires: [redis >= 7.0, valkey]
protocol: 3
active_expiry: off
steps:
  - CLIENT TRACKING ON NOLOOP
  - SET a v PX 10
  - GET a
  - advance: 40ms
  - {cmd: GET a, expect: null, pushes: []}
  - PING

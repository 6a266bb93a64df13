name: A client that reclaims a key is told after its reply, and goes on tracking the key
tags: [tracking]
requires: [redis >= 7.0, valkey]
protocol: 3
active_expiry: off
steps:
  - {cmd: CLIENT TRACKING ON, client: cache}
  - SET a v PX 10
  - {cmd: GET a, client: cache}
  - advance: 40ms
  - {cmd: GET a, client: cache, expect: null, pushes: []}
  - {cmd: PING, client: cache, pushes: [invalidate a]}
  - SET a w
  - {cmd: PING, client: cache, pushes: [invalidate a]}

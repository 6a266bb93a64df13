name: SET NX GET on an existing key returns its value and keeps its timeout
tags: [set, get]
requires: [redis >= 7.0, valkey]
steps:
  - SET k a PX 60000
  - {cmd: SET k b NX GET PX 30000, expect: a}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: GET k, expect: a}

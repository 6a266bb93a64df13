name: MSETEX over a dead key starts afresh, with no timeout
tags: [msetex]
requires: [redis >= 8.4, valkey >= 9.1]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: MSETEX 1 k new NX KEEPTTL, expect: 1}
  - {cmd: PTTL k, expect: -1}
  - {cmd: GET k, expect: new}

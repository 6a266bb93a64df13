name: MSETEX with a deadline in the past leaves nothing to read
tags: [msetex]
requires: [redis >= 8.4, valkey >= 9.1]
steps:
  - SET a old
  - {cmd: MSETEX 2 a 1 b 2 PXAT 1, expect: 1}
  - {cmd: MGET a b, expect: [null, null]}

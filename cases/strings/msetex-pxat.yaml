name: MSETEX PXAT gives every key a deadline in Unix milliseconds
tags: [msetex]
requires: [redis >= 8.4, valkey >= 9.1]
steps:
  - SET a old PX 30000
  - advance: 10ms
  - {cmd: MSETEX 2 a 1 b 2 PXAT 1700000060123, expect: 1}
  - {cmd: PTTL a, expect: 60113}
  - {cmd: PTTL b, expect: 60113}
  - {cmd: MGET a b, expect: [1, 2]}

name: MSETEX EXAT gives every key a deadline in Unix seconds
tags: [msetex]
requires: [redis >= 8.4, valkey >= 9.1]
steps:
  - SET a old PX 30000
  - advance: 10ms
  - {cmd: MSETEX 2 a 1 b 2 EXAT 1700000060, expect: 1}
  - {cmd: PTTL a, expect: 59990}
  - {cmd: PTTL b, expect: 59990}
  - {cmd: MGET a b, expect: [1, 2]}

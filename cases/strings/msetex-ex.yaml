name: MSETEX EX gives every key a timeout in seconds
tags: [msetex]
requires: [redis >= 8.4, valkey >= 9.1]
steps:
  - SET a old PX 30000
  - advance: 10ms
  - {cmd: MSETEX 2 a 1 b 2 EX 60, expect: 1}
  - {cmd: PTTL a, expect: 60000}
  - {cmd: PTTL b, expect: 60000}
  - {cmd: MGET a b, expect: [1, 2]}

name: MSETEX PX gives every key a timeout in milliseconds
tags: [msetex]
requires: [redis >= 8.4, valkey >= 9.1]
steps:
  - SET a old PX 30000
  - advance: 10ms
  - {cmd: MSETEX 2 a 1 b 2 PX 60123, expect: 1}
  - {cmd: PTTL a, expect: 60123}
  - {cmd: PTTL b, expect: 60123}
  - {cmd: MGET a b, expect: [1, 2]}

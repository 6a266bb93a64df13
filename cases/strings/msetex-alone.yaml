name: MSETEX without a timeout clears the old ones
tags: [msetex]
requires: [redis >= 8.4, valkey >= 9.1]
steps:
  - SET a old PX 60000
  - {cmd: MSETEX 2 a 1 b 2, expect: 1}
  - {cmd: PTTL a, expect: -1}
  - {cmd: PTTL b, expect: -1}

name: MSETEX XX sets nothing unless every key exists
tags: [msetex]
requires: [redis >= 8.4, valkey >= 9.1]
steps:
  - SET a old PX 60000
  - {cmd: MSETEX 2 a 1 b 2 XX EX 30, expect: 0}
  - {cmd: PTTL a, expect: 60000}
  - SET b old
  - {cmd: MSETEX 2 a 1 b 2 XX EX 30, expect: 1}
  - {cmd: PTTL a, expect: 30000}

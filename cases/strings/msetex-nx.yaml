name: MSETEX NX sets nothing if any key exists
tags: [msetex]
requires: [redis >= 8.4, valkey >= 9.1]
steps:
  - SET a old PX 60000
  - {cmd: MSETEX 2 a 1 b 2 NX EX 30, expect: 0}
  - {cmd: PTTL a, expect: 60000}
  - {cmd: EXISTS b, expect: 0}
  - {cmd: MSETEX 2 b 2 c 3 NX EX 30, expect: 1}
  - {cmd: PTTL c, expect: 30000}

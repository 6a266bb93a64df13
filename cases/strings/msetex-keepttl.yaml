name: MSETEX KEEPTTL leaves each key its own deadline
tags: [msetex]
requires: [redis >= 8.4, valkey >= 9.1]
steps:
  - SET a old PX 60000
  - SET b old PX 30000
  - {cmd: MSETEX 3 a 1 b 2 c 3 KEEPTTL, expect: 1}
  - {cmd: PTTL a, expect: 60000}
  - {cmd: PTTL b, expect: 30000}
  - {cmd: PTTL c, expect: -1}

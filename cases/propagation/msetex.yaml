name: MSETEX sends a relative timeout as PXAT
tags: [msetex]
requires: [redis >= 8.4, valkey >= 9.1]
steps:
  - {cmd: MSETEX 2 a 1 b 2 EX 60, propagates: [MSETEX 2 a 1 b 2 PXAT 1700000060000]}

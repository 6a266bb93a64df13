name: MSETEX with a wrong count sets nothing
tags: [msetex, errors]
requires: [redis >= 8.4, valkey >= 9.1]
steps:
  - {cmd: MSETEX 2 a 1, error: ERR}
  - {cmd: MSETEX 0 a 1 EX 10, error: ERR invalid numkeys value}
  - {cmd: EXISTS a, expect: 0}

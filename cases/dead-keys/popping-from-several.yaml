name: LMPOP and ZMPOP pass over a dead key, and pop from the next
tags: [lmpop, zmpop]
requires: [redis >= 7.0, valkey]
steps:
  - repeat: 2
    steps: [RPUSH l$i a b, ZADD z$i 1 a 2 b]
  - PEXPIRE l0 10
  - PEXPIRE z0 10
  - advance: 40ms
  - {cmd: LMPOP 2 l0 l1 RIGHT, expect: [l1, [b]]}
  - {cmd: ZMPOP 2 z0 z1 MAX, expect: [z1, [[b, 2]]]}

name: BLMPOP, BZMPOP and their plain forms pop as many as they are asked for, and keep every key's deadline
tags: [blmpop, bzmpop]
requires: [redis >= 7.0, valkey]
steps:
  - RPUSH l1 a b c
  - RPUSH l2 a
  - PEXPIRE l2 60000
  - ZADD z1 1 a 2 b 3 c
  - ZADD z2 1 a
  - PEXPIRE z2 60000
  - advance: 10ms
  - {cmd: BLMPOP 0 2 l1 l2 RIGHT COUNT 2, expect: [l1, [c, b]]}
  - {cmd: PTTL l2, expect: 59990}
  - {cmd: BZMPOP 0 2 z1 z2 MAX COUNT 2, expect: [z1, [[c, 3], [b, 2]]]}
  - {cmd: PTTL z2, expect: 59990}
  - {cmd: LMPOP 2 l1 l2 LEFT, expect: [l1, [a]]}
  - {cmd: PTTL l2, expect: 59990}
  - {cmd: ZMPOP 2 z1 z2 MIN, expect: [z1, [[a, 1]]]}
  - {cmd: PTTL z2, expect: 59990}

name: ZMPOP and BZMPOP keep the sorted set's deadline
tags: [zmpop, bzmpop]
requires: [redis >= 7.0, valkey]
steps:
  - ZADD k 1 a 2 b 3 c
  - PEXPIRE k 60000
  - {cmd: ZMPOP 1 k MIN, expect: [k, [[a, 1]]]}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: BZMPOP 1 1 k MAX, expect: [k, [[c, 3]]]}
  - {cmd: PTTL k, expect: 60000}

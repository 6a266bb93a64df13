name: LMPOP and ZMPOP keep the deadline of the key that they pop from, at either end
tags: [lmpop, zmpop]
requires: [redis >= 7.0, valkey]
steps:
  - RPUSH l a b c d
  - ZADD z 1 a 2 b 3 c 4 d
  - PEXPIRE l 60000
  - PEXPIRE z 60000
  - advance: 10ms
  - {cmd: LMPOP 1 l LEFT COUNT 2, expect: [l, [a, b]]}
  - {cmd: LMPOP 2 missing l RIGHT, expect: [l, [d]]}
  - {cmd: ZMPOP 1 z MIN COUNT 2, expect: [z, [[a, 1], [b, 2]]]}
  - {cmd: ZMPOP 2 missing z MAX, expect: [z, [[d, 4]]]}
  - {cmd: PTTL l, expect: 59990}
  - {cmd: PTTL z, expect: 59990}

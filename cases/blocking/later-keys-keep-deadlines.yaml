name: A blocking pop keeps the deadlines of the keys that it does not pop
tags: [blpop, brpop, bzpopmin, bzpopmax]
steps:
  - RPUSH l1 a b c
  - RPUSH l2 a
  - PEXPIRE l2 60000
  - ZADD z1 1 a 2 b 3 c
  - ZADD z2 1 a
  - PEXPIRE z2 60000
  - advance: 10ms
  - {cmd: BLPOP l1 l2 0, expect: [l1, a]}
  - {cmd: PTTL l2, expect: 59990}
  - {cmd: BRPOP l1 l2 0, expect: [l1, c]}
  - {cmd: PTTL l2, expect: 59990}
  - {cmd: BZPOPMIN z1 z2 0, expect: [z1, a, 1]}
  - {cmd: PTTL z2, expect: 59990}
  - {cmd: BZPOPMAX z1 z2 0, expect: [z1, c, 3]}
  - {cmd: PTTL z2, expect: 59990}

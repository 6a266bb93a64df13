name: HGETEX PXAT reads fields and sets a deadline in Unix milliseconds
tags: [hgetex]
requires: [redis >= 8.0, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 30000 FIELDS 1 f
  - PEXPIRE h 90000
  - advance: 10ms
  - {cmd: HGETEX h PXAT 1700000060123 FIELDS 2 f missing, expect: [1, null]}
  - {cmd: HPTTL h FIELDS 2 f g, expect: [60113, -1]}
  - {cmd: PTTL h, expect: 89990}

name: HGETEX EX reads fields and sets a timeout in seconds
tags: [hgetex]
requires: [redis >= 8.0, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 30000 FIELDS 1 f
  - PEXPIRE h 90000
  - advance: 10ms
  - {cmd: HGETEX h EX 60 FIELDS 2 f missing, expect: [1, null]}
  - {cmd: HPTTL h FIELDS 2 f g, expect: [60000, -1]}
  - {cmd: PTTL h, expect: 89990}

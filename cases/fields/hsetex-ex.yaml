name: HSETEX EX stores fields with a timeout in seconds
tags: [hsetex]
requires: [redis >= 8.0, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 30000 FIELDS 1 f
  - PEXPIRE h 90000
  - advance: 10ms
  - {cmd: HSETEX h EX 60 FIELDS 2 f 5 new 6, expect: 1}
  - {cmd: HPTTL h FIELDS 3 f new g, expect: [60000, 60000, -1]}
  - {cmd: PTTL h, expect: 89990}

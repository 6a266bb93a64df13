name: HSETNX keeps a field's deadline
tags: [hsetnx]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - advance: 10ms
  - {cmd: HSETNX h f 5, expect: 0}
  - {cmd: HPTTL h FIELDS 1 f, expect: [59990]}

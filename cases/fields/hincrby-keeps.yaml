name: HINCRBY keeps a field's deadline
tags: [hincrby]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - advance: 10ms
  - {cmd: HINCRBY h f 5, expect: 6}
  - {cmd: HPTTL h FIELDS 1 f, expect: [59990]}

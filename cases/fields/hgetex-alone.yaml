name: HGETEX without an option keeps the field's deadline
tags: [hgetex]
requires: [redis >= 8.0, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - advance: 10ms
  - {cmd: HGETEX h FIELDS 1 f, expect: [1]}
  - {cmd: HPTTL h FIELDS 1 f, expect: [59990]}

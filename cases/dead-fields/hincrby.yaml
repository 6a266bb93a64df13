name: HINCRBY on a dead field counts from zero, with no timeout
tags: [hincrby]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - {cmd: HINCRBY h f 5, expect: 5}
  - {cmd: HPTTL h FIELDS 1 f, expect: [-1]}

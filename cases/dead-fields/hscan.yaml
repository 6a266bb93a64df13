name: HSCAN does not show a dead field
tags: [hscan]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - {cmd: HSCAN h 0, expect: [0, [g, 2]]}

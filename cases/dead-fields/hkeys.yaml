name: HKEYS does not show a dead field
tags: [hkeys]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - {cmd: HKEYS h, expect: [g]}

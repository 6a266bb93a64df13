name: A tick at exactly a field's deadline reclaims it
tags: [tick, fields, boundary]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 50 FIELDS 1 f
  - HPEXPIRE h 51 FIELDS 1 g
  - advance: 50ms
  - {cmd: HKEYS h, expect: [g]}

name: A field whose deadline was lowered by under four seconds is hidden on time and reclaimed by the old one
description: >-
  Redis leaves the hash scheduled for its old deadline. Valkey reclaims the field at the first
  tick.
tags: [tick, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 4019 FIELDS 1 f
  - HPEXPIRE h 20 FIELDS 1 f
  - advance: 100ms
  - {cmd: HKEYS h, expect: [g]}
  - HLEN h
  - advance: 4s
  - {cmd: HLEN h, expect: 1}

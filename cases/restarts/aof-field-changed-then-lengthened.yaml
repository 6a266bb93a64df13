name: A field that was changed and then given longer in the AOF keeps its new deadline in a replay past its old one
description: >-
  Redis replays the increment as if the field were missing, so its value is 1 instead of 2.
tags: [aof, fields, defect]
requires: [redis >= 7.4, valkey >= 9.0]
persistence: aof
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10000 FIELDS 1 f
  - {cmd: HINCRBY h f 1, expect: 2}
  - HEXPIRE h 1000 FIELDS 1 f
  - crash: primary
  - advance: 100s
  - start: primary
  - HGET h f
  - {cmd: HPTTL h FIELDS 1 f, expect: [900000]}

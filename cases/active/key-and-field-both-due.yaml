name: A hash that is due together with its only field is gone after the tick
description: >-
  Redis takes the field first. On Valkey, chance decides.
tags: [tick, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1
  - HPEXPIRE h 20 FIELDS 1 f
  - PEXPIRE h 20
  - advance: 100ms
  - {cmd: DBSIZE, expect: 0}

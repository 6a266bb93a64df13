name: Every form of HEXPIRE is sent as HPEXPIREAT
tags: [hexpire, hpexpireat, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - {cmd: HEXPIRE h 60 FIELDS 1 f, propagates: [HPEXPIREAT h 1700000060000 FIELDS 1 f]}
  - {cmd: HPEXPIRE h 60000 FIELDS 1 f, propagates: [HPEXPIREAT h 1700000060000 FIELDS 1 f]}
  - {cmd: HEXPIREAT h 1700000060 FIELDS 1 f, propagates: [HPEXPIREAT h 1700000060000 FIELDS 1 f]}
  - cmd: HPEXPIREAT h 1700000060000 FIELDS 1 f
    propagates: [HPEXPIREAT h 1700000060000 FIELDS 1 f]
  - {cmd: HEXPIRE h 0 FIELDS 1 f, propagates: [HDEL h f]}

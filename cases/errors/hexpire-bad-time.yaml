name: HEXPIRE and its kin refuse a time that is negative, too large or not an integer
tags: [hexpire, fields, overflow]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - {cmd: HEXPIRE h -1 FIELDS 1 f, error: ERR invalid expire time}
  - {cmd: HPEXPIRE h -1 FIELDS 1 f, error: ERR invalid expire time}
  - {cmd: HEXPIREAT h -1 FIELDS 1 f, error: ERR invalid expire time}
  - {cmd: HPEXPIREAT h -1 FIELDS 1 f, error: ERR invalid expire time}
  - {cmd: HPEXPIRE h 9223372036854775807 FIELDS 1 f, error: ERR invalid expire time}
  - {cmd: HEXPIREAT h 9223372036854775807 FIELDS 1 f, error: ERR invalid expire time}
  - {cmd: HEXPIRE h ten FIELDS 1 f, error: ERR value is not an integer}
  - {cmd: HPTTL h FIELDS 1 f, expect: [60000]}

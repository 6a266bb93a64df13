name: HTTL and its kin find a dead field missing
tags: [httl]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - {cmd: HTTL h FIELDS 1 f, expect: [-2]}
  - {cmd: HPTTL h FIELDS 1 f, expect: [-2]}
  - {cmd: HEXPIRETIME h FIELDS 1 f, expect: [-2]}
  - {cmd: HPEXPIRETIME h FIELDS 1 f, expect: [-2]}

name: On Redis, HTTL and HEXPIRETIME round up
tags: [httl, hexpiretime, boundary]
requires: [redis >= 7.4]
steps:
  - HSET h f 1 g 2
  - HPEXPIREAT h 1700000010001 FIELDS 1 f
  - HPEXPIREAT h 1700000010000 FIELDS 1 g
  - {cmd: HTTL h FIELDS 2 f g, expect: [11, 10]}
  - {cmd: HEXPIRETIME h FIELDS 2 f g, expect: [1700000011, 1700000010]}

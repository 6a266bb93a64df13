name: On Valkey, HTTL and HEXPIRETIME round to the nearest second
tags: [httl, hexpiretime, boundary]
requires: [valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIREAT h 1700000010500 FIELDS 1 f
  - HPEXPIREAT h 1700000010499 FIELDS 1 g
  - {cmd: HTTL h FIELDS 2 f g, expect: [11, 10]}
  - {cmd: HEXPIRETIME h FIELDS 2 f g, expect: [1700000011, 1700000010]}

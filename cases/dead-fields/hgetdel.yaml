name: HGETDEL finds a dead field missing
tags: [hgetdel]
requires: [redis >= 8.0, valkey >= 9.1]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - {cmd: HGETDEL h FIELDS 1 f, expect: [null]}
  - {cmd: HGETALL h, expect: [g, 2]}

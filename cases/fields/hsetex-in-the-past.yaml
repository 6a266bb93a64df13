name: HSETEX with a time that is already over leaves neither value
tags: [hsetex]
requires: [redis >= 8.0, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - {cmd: HSETEX h EX 0 FIELDS 2 f 5 new 6, expect: 1}
  - {cmd: HGETALL h, expect: [g, 2]}
  - {cmd: HSETEX h PXAT 1 FIELDS 1 g 5, expect: 1}
  - {cmd: EXISTS h, expect: 0}

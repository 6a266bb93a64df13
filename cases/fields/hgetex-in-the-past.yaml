name: HGETEX with a time that is already over returns the value and deletes the field
tags: [hgetex]
requires: [redis >= 8.0, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - {cmd: HGETEX h EX 0 FIELDS 1 f, expect: [1]}
  - {cmd: HGETALL h, expect: [g, 2]}
  - {cmd: HGETEX h PXAT 1 FIELDS 1 g, expect: [2]}
  - {cmd: EXISTS h, expect: 0}

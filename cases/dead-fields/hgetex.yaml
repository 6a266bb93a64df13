name: HGETEX does not bring a dead field back
tags: [hgetex]
requires: [redis >= 8.0, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - {cmd: HGETEX h EX 60 FIELDS 2 f g, expect: [null, 2]}
  - {cmd: HPTTL h FIELDS 2 f g, expect: [-2, 60000]}

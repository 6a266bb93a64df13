name: HSETEX over a dead field stores the new value and timeout
tags: [hsetex]
requires: [redis >= 8.0, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - {cmd: HSETEX h EX 60 FIELDS 1 f 5, expect: 1}
  - {cmd: HGET h f, expect: 5}
  - {cmd: HPTTL h FIELDS 1 f, expect: [60000]}

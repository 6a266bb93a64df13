name: HSETEX FNX sets nothing if any field exists
tags: [hsetex]
requires: [redis >= 8.0, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - {cmd: HSETEX h FNX EX 30 FIELDS 2 f 5 new 6, expect: 0}
  - {cmd: HPTTL h FIELDS 2 f new, expect: [60000, -2]}
  - {cmd: HSETEX h FNX EX 30 FIELDS 1 new 6, expect: 1}
  - {cmd: HPTTL h FIELDS 1 new, expect: [30000]}

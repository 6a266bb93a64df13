name: HSETEX FNX takes a dead field as missing
tags: [hsetex]
requires: [redis >= 8.0, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - {cmd: HSETEX h FNX FIELDS 1 f 5, expect: 1}
  - {cmd: HGET h f, expect: 5}
  - {cmd: HPTTL h FIELDS 1 f, expect: [-1]}

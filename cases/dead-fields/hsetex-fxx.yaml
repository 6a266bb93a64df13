name: HSETEX FXX does not bring a dead field back
tags: [hsetex]
requires: [redis >= 8.0, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - {cmd: HSETEX h FXX FIELDS 1 f 5, expect: 0}
  - {cmd: HGET h f, expect: null}

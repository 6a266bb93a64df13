name: HSETNX over a dead field starts afresh, with no timeout
tags: [hsetnx]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - {cmd: HSETNX h f 5, expect: 1}
  - {cmd: HGET h f, expect: 5}
  - {cmd: HPTTL h FIELDS 1 f, expect: [-1]}

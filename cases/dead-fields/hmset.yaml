name: HMSET over a dead field stores a permanent value
tags: [hmset]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - {cmd: HMSET h f 5, expect: OK}
  - {cmd: HGET h f, expect: 5}
  - {cmd: HPTTL h FIELDS 1 f, expect: [-1]}

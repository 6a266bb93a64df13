name: At exactly its deadline HINCRBY and HSETNX still see the field
tags: [hincrby, hsetnx, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 20 FIELDS 2 f g
  - advance: 20ms
  - {cmd: HSETNX h f 5, expect: 0}
  - {cmd: HINCRBY h f 1, expect: 2}
  - HSET h g 5
  - advance: 1ms
  - {cmd: HMGET h f g, expect: [null, 5]}

name: A dead field counts as expired when a command reclaims it, which differs by release
tags: [info, fields]
requires: [redis >= 7.4, valkey >= 9.0]
active_expiry: off
steps:
  - HSET small f 1 g 2 h 3 i 4 j 5
  - HSET large f 1 g 2 h 3 i 4 j a-value-that-is-too-long-for-a-listpack-and-so-makes-its-hash-a-table
  - HPEXPIRE small 10 FIELDS 4 f g h i
  - HPEXPIRE large 10 FIELDS 4 f g h i
  - advance: 40ms
  - HGET small f
  - HMGET large f g
  - {cmd: INFO stats, expect: {field: [expired_keys, 0]}}
  - HINCRBY small g 1
  - HSETNX large h 1
  - {cmd: INFO stats, expect: {field: [expired_keys, 0]}}
  - HSET small h 1
  - HSET large i 1
  - HDEL small i
  - {cmd: INFO stats, expect: {field: [expired_keys, 0]}}
  - INFO keyspace

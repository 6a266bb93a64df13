name: A field that is given a deadline in the past counts as expired, in a small hash and a large one
tags: [info, fields, hexpire]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET small f 1 g 2 h 3
  - HSET large f 1 g 2 h a-value-that-is-too-long-for-a-listpack-and-so-makes-its-hash-a-table
  - {cmd: HPEXPIREAT small 1 FIELDS 3 f g x, expect: [2, 2, -2]}
  - {cmd: INFO stats, expect: {field: [expired_keys, 0]}}
  - {cmd: HPEXPIRE large 0 FIELDS 3 f g h, expect: [2, 2, 2]}
  - {cmd: INFO stats, expect: {field: [expired_keys, 0]}}

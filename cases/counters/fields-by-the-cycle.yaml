name: Each field that the cycle reclaims counts in expired_fields, and an emptied hash is no expired key
tags: [info, fields, config]
requires: [valkey >= 9.0]
steps:
  - HSET small f 1 g 2 h 3
  - HSET large f 1 g 2 h a-value-that-is-too-long-for-a-listpack-and-so-makes-its-hash-a-table
  - HPEXPIRE small 10 FIELDS 2 f g
  - HPEXPIRE large 1500 FIELDS 3 f g h
  - {cmd: INFO keyspace, expect: {field: [db0.keys_with_volatile_items, 2]}}
  - advance: 1s
  - {cmd: INFO stats, expect: {field: [expired_fields, 2]}}
  - {cmd: INFO keyspace, expect: {field: [db0.keys_with_volatile_items, 1]}}
  - advance: 1s
  - {cmd: INFO stats, expect: {field: [expired_fields, 5]}}
  - {cmd: INFO keyspace, expect: {field: [db0.keys_with_volatile_items, 0]}}
  - {cmd: INFO stats, expect: {field: [expired_keys, 0]}}
  - CONFIG RESETSTAT
  - {cmd: INFO stats, expect: {field: [expired_fields, 0]}}

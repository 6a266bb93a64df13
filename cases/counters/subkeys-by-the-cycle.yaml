name: Each field that the cycle reclaims counts in expired_subkeys, and an emptied hash is no expired key
tags: [info, fields, config]
requires: [redis >= 7.4]
steps:
  - HSET small f 1 g 2 h 3
  - HSET large f 1 g 2 h a-value-that-is-too-long-for-a-listpack-and-so-makes-its-hash-a-table
  - HPEXPIRE small 10 FIELDS 2 f g
  - HPEXPIRE large 1500 FIELDS 3 f g h
  - {cmd: INFO keyspace, expect: {field: [db0.subexpiry, 2]}}
  - advance: 1s
  - {cmd: INFO stats, expect: {field: [expired_subkeys, 2]}}
  - {cmd: INFO keyspace, expect: {field: [db0.subexpiry, 1]}}
  - advance: 1s
  - {cmd: INFO stats, expect: {field: [expired_subkeys, 5]}}
  - {cmd: INFO keyspace, expect: {field: [db0.subexpiry, 0]}}
  - {cmd: INFO stats, expect: {field: [expired_keys, 0]}}
  - CONFIG RESETSTAT
  - {cmd: INFO stats, expect: {field: [expired_subkeys, 0]}}

name: The count of hashes with volatile fields follows a small hash wherever it goes
tags: [info, fields, rename, copy, move, swapdb]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET a f 1 g v
  - {cmd: INFO keyspace, expect: {field: [db0.expires, 0]}}
  - HEXPIRE a 100 FIELDS 1 f
  - HEXPIRE a 10 FIELDS 1 g
  - {cmd: INFO keyspace, expect: {field: [db0.expires, 0]}}
  - RENAME a b
  - COPY b c
  - COPY b d
  - COPY b e
  - COPY b f
  - {cmd: INFO keyspace, expect: {field: [db0.keys, 5]}}
  - MOVE c 1
  - {cmd: INFO keyspace, expect: {field: [db1.keys, 1]}}
  - SWAPDB 0 1
  - {cmd: INFO keyspace, expect: {field: [db1.keys, 4]}}
  - SWAPDB 0 1
  - DEL d
  - {cmd: INFO keyspace, expect: {field: [db0.keys, 3]}}
  - SET e v
  - {cmd: INFO keyspace, expect: {field: [db0.keys, 3]}}
  - RENAME e f
  - {cmd: INFO keyspace, expect: {field: [db0.keys, 2]}}
  - HSET b h a-value-that-is-too-long-for-a-listpack-and-so-makes-its-hash-a-table
  - {cmd: INFO keyspace, expect: {field: [db0.keys, 2]}}
  - HPERSIST b FIELDS 2 f g
  - {cmd: INFO keyspace, expect: {field: [db0.keys, 2]}}
  - advance: 2m
  - {cmd: INFO keyspace, expect: {field: [db0.keys, 2]}}
  - {cmd: INFO stats, expect: {field: [expired_keys, 0]}}

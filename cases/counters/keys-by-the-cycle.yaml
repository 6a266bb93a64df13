name: The keys that the cycle reclaims count in expired_keys, in every database
tags: [info]
steps:
  - SET a v PX 10
  - SET stays v EX 100
  - SELECT 3
  - SET a v PX 10
  - SET b v PX 10
  - advance: 1s
  - {cmd: INFO stats, expect: {field: [expired_keys, 3]}}
  - {cmd: INFO keyspace, expect: {field: [db0.keys, 1]}}

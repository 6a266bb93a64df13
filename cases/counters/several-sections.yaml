name: INFO gives the counters and the counts of keys together
tags: [info]
errors: allowed
steps:
  - SET a v PX 10
  - SET b v
  - advance: 1s
  - INFO stats keyspace
  - {cmd: INFO, expect: {field: [expired_keys, 1]}}

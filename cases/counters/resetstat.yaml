name: CONFIG RESETSTAT sets expired_keys to zero, and leaves the counts of keys
tags: [info, config]
steps:
  - SET a v PX 10
  - SET b v PX 1500
  - advance: 1s
  - {cmd: INFO stats, expect: {field: [expired_keys, 1]}}
  - CONFIG RESETSTAT
  - {cmd: INFO stats, expect: {field: [expired_keys, 0]}}
  - {cmd: INFO keyspace, expect: {field: [db0.expires, 1]}}
  - advance: 1s
  - {cmd: INFO stats, expect: {field: [expired_keys, 1]}}

name: A dead key counts in expired_keys once, when a command reclaims it
tags: [info]
active_expiry: off
steps:
  - SET a v PX 10
  - SET b v PX 10
  - advance: 40ms
  - {cmd: INFO stats, expect: {field: [expired_keys, 0]}}
  - {cmd: INFO keyspace, expect: {field: [db0.expires, 2]}}
  - GET a
  - GET a
  - {cmd: INFO stats, expect: {field: [expired_keys, 1]}}
  - SET b w
  - {cmd: INFO stats, expect: {field: [expired_keys, 2]}}
  - {cmd: INFO keyspace, expect: {field: [db0.expires, 0]}}
  - {cmd: INFO stats, expect: {field: [evicted_keys, 0]}}

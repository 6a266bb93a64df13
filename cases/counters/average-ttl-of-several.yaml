name: avg_ttl is the mean of the live timeouts, and moves towards a new mean
tags: [info]
steps:
  - SET dead v PX 10
  - SET a v PX 100050
  - SET b v PX 300050
  - advance: 50ms
  - {cmd: INFO keyspace, expect: {field: [db0.avg_ttl, 200000]}}
  - PEXPIRE a 400100
  - PEXPIRE b 400100
  - advance: 100ms
  - {cmd: INFO keyspace, expect: {field: [db0.avg_ttl, {between: [200001, 400000]}]}}

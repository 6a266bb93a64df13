name: avg_ttl goes along with SWAPDB, and is 0 after a flush or once nothing is volatile
tags: [info, swapdb, flushdb]
steps:
  - SET a v PX 1050
  - SET plain v
  - SELECT 1
  - SET a v PX 200050
  - advance: 50ms
  - SWAPDB 0 1
  - {cmd: INFO keyspace, expect: {field: [db0.avg_ttl, 200000]}}
  - {cmd: INFO keyspace, expect: {field: [db1.avg_ttl, 1000]}}
  - advance: 2s
  - {cmd: INFO keyspace, expect: {field: [db1.avg_ttl, 0]}}
  - SELECT 0
  - FLUSHDB
  - SET a v
  - {cmd: INFO keyspace, expect: {field: [db0.avg_ttl, 0]}}

name: avg_ttl is what is left of the one timeout, once a tick has seen it
tags: [info]
steps:
  - SET a v PX 100050
  - SET plain v
  - advance: 50ms
  - {cmd: INFO keyspace, expect: {field: [db0.avg_ttl, 100000]}}

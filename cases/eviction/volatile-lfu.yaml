name: volatile-lfu evicts the volatile keys of every database and no others, and then refuses writes
tags: [maxmemory]
config: {maxmemory-policy: volatile-lfu}
steps:
  - SET a v EX 100
  - SET permanent v
  - SET persisted v EX 100
  - PERSIST persisted
  - SELECT 15
  - SET a v EX 200
  - CONFIG SET maxmemory 1
  - {cmd: SET b v, error: OOM}
  - {cmd: DBSIZE, expect: 0}
  - {cmd: INFO stats, expect: {field: [evicted_keys, 2]}}
  - {cmd: INFO keyspace, expect: {field: [db0.keys, 2]}}
  - SELECT 0
  - {cmd: EXPIRE permanent 100, events: [expire permanent, evicted permanent]}
  - {advance: 5m, events: []}
  - {cmd: INFO stats, expect: {field: [expired_keys, 0]}}

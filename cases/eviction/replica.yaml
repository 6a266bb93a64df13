name: A full replica evicts nothing itself, and loses what its primary evicts
tags: [maxmemory, replica]
replicas: 1
config: {maxmemory-policy: volatile-ttl}
steps:
  - SET a v EX 100
  - SET stays v
  - {cmd: CONFIG SET maxmemory 1, node: replica, events: []}
  - SET b v EX 200
  - {cmd: DBSIZE, node: replica, expect: 3}
  - CONFIG SET maxmemory 1
  - {cmd: DBSIZE, node: replica, expect: 1}
  - {cmd: INFO stats, node: replica, expect: {field: [evicted_keys, 0]}}

name: volatile-ttl evicts in the order of deadlines, across databases
tags: [maxmemory]
config: {maxmemory-policy: volatile-ttl}
steps:
  - SET fourth v EX 400
  - SET first v EX 100
  - SET fifth v EX 500
  - SELECT 1
  - SET third v EX 300
  - SET sixth v EX 600
  - SET second v PX 100001
  - CONFIG SET maxmemory 1
  - {cmd: INFO stats, expect: {field: [evicted_keys, 6]}}

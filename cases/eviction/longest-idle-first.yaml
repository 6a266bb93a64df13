name: volatile-lru evicts in the order of last access, whatever the deadlines
tags: [maxmemory]
config: {maxmemory-policy: volatile-lru}
steps:
  - SET fifth v EX 100
  - SET first v EX 500
  - advance: 2s
  - SELECT 1
  - SET second v EX 300
  - SELECT 0
  - advance: 2s
  - SET third v EX 400
  - advance: 2s
  - SELECT 1
  - SET fourth v EX 200
  - SELECT 0
  - advance: 2s
  - GET fifth
  - TTL first
  - CONFIG SET maxmemory 1
  - {cmd: INFO stats, expect: {field: [evicted_keys, 5]}}

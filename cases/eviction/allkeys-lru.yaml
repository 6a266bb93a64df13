name: allkeys-lru evicts keys with and without a timeout
tags: [maxmemory]
config: {maxmemory-policy: allkeys-lru}
steps:
  - {repeat: 3, steps: [SELECT 1$i, SET volatile v EX 100, SET permanent v]}
  - CONFIG SET maxmemory 1
  - {cmd: DBSIZE, expect: 0}
  - {cmd: INFO stats, expect: {field: [evicted_keys, 6]}}
  - CONFIG RESETSTAT
  - {cmd: INFO stats, expect: {field: [evicted_keys, 0]}}

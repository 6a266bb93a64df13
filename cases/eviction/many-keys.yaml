name: Eviction goes on until no volatile key is left
tags: [maxmemory]
config: {maxmemory-policy: volatile-random}
steps:
  - {repeat: 15, steps: [SET k$i v EX 100]}
  - SET permanent v
  - CONFIG SET maxmemory 1
  - {cmd: DBSIZE, expect: 1}
  - {cmd: INFO stats, expect: {field: [evicted_keys, 15]}}

name: A server that is far below its limit evicts nothing
tags: [maxmemory]
config: {maxmemory: 1gb, maxmemory-policy: allkeys-random}
steps:
  - {repeat: 5, steps: [SET k$i v EX 100]}
  - {cmd: DBSIZE, expect: 5}
  - {cmd: INFO stats, expect: {field: [evicted_keys, 0]}}

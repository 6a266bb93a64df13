name: An eviction aborts a watcher and invalidates the key
tags: [maxmemory, watch, tracking]
protocol: 3
config: {maxmemory-policy: volatile-random}
steps:
  - {cmd: CLIENT TRACKING ON, client: cache}
  - SET a v EX 100
  - {cmd: GET a, client: cache}
  - WATCH a
  - CONFIG SET maxmemory 1
  - {cmd: PING, client: cache, pushes: [invalidate a]}
  - CONFIG SET maxmemory 0
  - MULTI
  - {cmd: EXEC, expect: null}

name: A flush invalidates everything at once, and the flushed timeouts tell nothing later
tags: [tracking, flushdb, flushall]
protocol: 3
steps:
  - {cmd: CLIENT TRACKING ON, client: cache}
  - SET a v PX 100
  - {cmd: GET a, client: cache}
  - FLUSHDB
  - {cmd: PING, client: cache, pushes: [invalidate]}
  - FLUSHALL
  - {cmd: PING, client: cache, pushes: [invalidate]}
  - SET a v PX 100
  - advance: 1s
  - {cmd: PING, client: cache, pushes: []}

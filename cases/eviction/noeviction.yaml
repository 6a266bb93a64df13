name: Under noeviction a full server keeps its volatile keys, refuses to grow, and still expires them
tags: [maxmemory]
steps:
  - SET a v EX 100
  - SET b v
  - {cmd: CONFIG SET maxmemory 1, events: []}
  - {cmd: SET c v EX 100, error: OOM}
  - {cmd: SETEX c 100 v, error: OOM}
  - {cmd: PERSIST a, expect: 1}
  - {cmd: PEXPIRE a 100, expect: 1}
  - {cmd: GETEX a PX 200, expect: v}
  - {advance: 1s, events: [expired a]}
  - {cmd: INFO stats, expect: {field: [evicted_keys, 0]}}

name: evicted is in the class e, and lazyfree-lazy-eviction decides how it is propagated
tags: [maxmemory, notifications]
config: {maxmemory-policy: volatile-random, notify-keyspace-events: Ee, lazyfree-lazy-eviction: yes}
steps:
  - MSET a v b v stays v
  - CONFIG SET maxmemory 1
  - {cmd: EXPIRE a 100, events: [evicted a]}
  - CONFIG SET lazyfree-lazy-eviction no
  - CONFIG SET notify-keyspace-events Exg
  - {cmd: EXPIRE b 100, events: [expire b]}
  - {cmd: DBSIZE, expect: 1}

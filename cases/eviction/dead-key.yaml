name: A dead key that is evicted counts as evicted, not as expired
tags: [maxmemory]
active_expiry: off
config: {maxmemory-policy: volatile-ttl}
steps:
  - SET a v PX 10
  - advance: 40ms
  - CONFIG SET maxmemory 1
  - {cmd: EXISTS a, expect: 0}
  - INFO stats

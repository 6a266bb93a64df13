name: FLUSHALL takes the timeouts with the keys
tags: [flushall]
steps:
  - SET k v PX 100
  - FLUSHALL
  - RPUSH k a
  - {cmd: PTTL k, expect: -1}
  - advance: 300ms
  - {cmd: EXISTS k, expect: 1}

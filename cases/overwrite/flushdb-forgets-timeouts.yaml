name: FLUSHDB takes the timeouts with the keys
tags: [flushdb]
steps:
  - SET k v PX 100
  - FLUSHDB
  - RPUSH k a
  - {cmd: PTTL k, expect: -1}
  - advance: 300ms
  - {cmd: EXISTS k, expect: 1}

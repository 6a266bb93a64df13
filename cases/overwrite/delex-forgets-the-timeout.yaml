name: DELEX takes the timeout with the key
tags: [delex]
requires: [redis >= 8.4]
steps:
  - SET k v PX 60000
  - {cmd: DELEX k, expect: 1}
  - {cmd: PTTL k, expect: -2}
  - RPUSH k a
  - {cmd: PTTL k, expect: -1}

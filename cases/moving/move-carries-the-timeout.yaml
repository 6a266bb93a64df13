name: MOVE carries the deadline to another database and leaves none behind
tags: [move]
steps:
  - SET k v PX 60000
  - advance: 10ms
  - {cmd: MOVE k 1, expect: 1}
  - RPUSH k a
  - {cmd: PTTL k, expect: -1}
  - SELECT 1
  - {cmd: PTTL k, expect: 59990}

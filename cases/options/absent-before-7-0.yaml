name: Before Redis 7.0, EXPIRE takes no condition
tags: [expire]
requires: [redis >= 2.6 < 7.0]
steps:
  - SET k v
  - {cmd: EXPIRE k 60 NX, error: ERR wrong number of arguments}
  - {cmd: PTTL k, expect: -1}

name: EXPIRE XX LT, unlike LT alone, leaves a permanent key permanent
tags: [expire, xx, lt]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: EXPIRE k 60 XX LT, expect: 0}
  - {cmd: PTTL k, expect: -1}
  - EXPIRE k 60
  - {cmd: EXPIRE k 90 XX LT, expect: 0}
  - {cmd: EXPIRE k 30 LT XX, expect: 1}
  - {cmd: PTTL k, expect: 30000}

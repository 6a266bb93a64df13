name: Since Redis 2.6, a key outlives its timeout by no more than a millisecond
tags: [expire, boundary]
requires: [redis >= 2.6, valkey]
steps:
  - advance: 900ms
  - SET k v
  - EXPIRE k 1
  - advance: 1s
  - {cmd: EXISTS k, expect: 1}
  - advance: 1ms
  - {cmd: EXISTS k, expect: 0}

name: Before Redis 2.6, a key could outlive its timeout by up to a second
tags: [expire, boundary]
requires: [redis < 2.6]
steps:
  - SET k v
  - EXPIRE k 1
  - advance: 1999ms
  - {cmd: EXISTS k, expect: 1}
  - advance: 1ms
  - {cmd: EXISTS k, expect: 0}

name: ZADD keeps the deadline however the release reads and prints a score
tags: [zadd]
errors: allowed
steps:
  - ZADD k 0.1 a -0 b
  - PEXPIRE k 60000
  - ZRANGE k 0 -1 WITHSCORES
  - ZADD k 0x10 c
  - ZCOUNT k 0x0 1
  - {cmd: PTTL k, expect: 60000}

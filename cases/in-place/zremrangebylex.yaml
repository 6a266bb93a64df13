name: ZREMRANGEBYLEX keeps the sorted set's deadline
tags: [zremrangebylex]
steps:
  - ZADD k 1 a 2 b 3 c
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: ZREMRANGEBYLEX k - (b, expect: 1}
  - {cmd: PTTL k, expect: 59990}

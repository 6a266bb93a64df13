name: ZREMRANGEBYRANK keeps the sorted set's deadline
tags: [zremrangebyrank]
steps:
  - ZADD k 1 a 2 b 3 c
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: ZREMRANGEBYRANK k 0 0, expect: 1}
  - {cmd: PTTL k, expect: 59990}

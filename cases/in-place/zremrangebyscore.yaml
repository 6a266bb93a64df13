name: ZREMRANGEBYSCORE keeps the sorted set's deadline
tags: [zremrangebyscore]
steps:
  - ZADD k 1 a 2 b 3 c
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: ZREMRANGEBYSCORE k 1 2, expect: 2}
  - {cmd: PTTL k, expect: 59990}

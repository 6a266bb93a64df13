name: ZINCRBY keeps the sorted set's deadline
tags: [zincrby]
steps:
  - ZADD k 1 a 2 b 3 c
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: ZINCRBY k 5 a, expect: 6}
  - {cmd: PTTL k, expect: 59990}

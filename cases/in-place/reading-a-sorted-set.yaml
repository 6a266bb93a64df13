name: Reading a sorted set does not move its deadline
tags: [reads]
steps:
  - ZADD k 1 a 2 b 3 c
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: ZCARD k, expect: 3}
  - {cmd: ZSCORE k a, expect: 1}
  - {cmd: ZMSCORE k a z, expect: [1, null]}
  - {cmd: ZRANGE k 0 0 WITHSCORES, expect: [a, 1]}
  - {cmd: ZRANGEBYSCORE k 2 3, expect: [b, c]}
  - {cmd: ZCOUNT k 1 2, expect: 2}
  - {cmd: ZREVRANGE k 0 0 WITHSCORES, expect: [c, 3]}
  - {cmd: PTTL k, expect: 59990}

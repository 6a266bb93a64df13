name: Every read of a dead sorted set finds it missing
tags: [reads]
steps:
  - repeat: 6
    steps:
      - ZADD k$i 1 a 2 b 3 c
      - PEXPIRE k$i 10
  - advance: 40ms
  - {cmd: ZCARD k0, expect: 0}
  - {cmd: ZSCORE k1 a, expect: null}
  - {cmd: ZRANGE k2 0 -1, expect: []}
  - {cmd: ZRANGEBYSCORE k3 1 3, expect: []}
  - {cmd: ZCOUNT k4 1 3, expect: 0}
  - {cmd: ZREVRANGE k5 0 -1, expect: []}

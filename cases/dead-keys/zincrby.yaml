name: ZINCRBY on a dead sorted set starts afresh, with no timeout
tags: [zincrby]
steps:
  - ZADD k 1 a 2 b 3 c
  - PEXPIRE k 10
  - advance: 40ms
  - {cmd: ZINCRBY k 5 a, expect: 5}
  - {cmd: PTTL k, expect: -1}
  - {cmd: ZCARD k, expect: 1}

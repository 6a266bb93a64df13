name: ZADD on a dead sorted set starts afresh, with no timeout
tags: [zadd]
steps:
  - ZADD k 1 a 2 b 3 c
  - PEXPIRE k 10
  - advance: 40ms
  - {cmd: ZADD k 5 a, expect: 1}
  - {cmd: PTTL k, expect: -1}
  - {cmd: ZCARD k, expect: 1}

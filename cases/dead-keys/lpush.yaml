name: LPUSH on a dead list starts afresh, with no timeout
tags: [lpush]
steps:
  - RPUSH k a b c
  - PEXPIRE k 10
  - advance: 40ms
  - {cmd: LPUSH k x, expect: 1}
  - {cmd: PTTL k, expect: -1}
  - {cmd: LRANGE k 0 -1, expect: [x]}

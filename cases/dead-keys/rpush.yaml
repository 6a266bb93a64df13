name: RPUSH on a dead list starts afresh, with no timeout
tags: [rpush]
steps:
  - RPUSH k a b c
  - PEXPIRE k 10
  - advance: 40ms
  - {cmd: RPUSH k x, expect: 1}
  - {cmd: PTTL k, expect: -1}
  - {cmd: LRANGE k 0 -1, expect: [x]}

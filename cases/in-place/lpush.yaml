name: LPUSH keeps the list's deadline
tags: [lpush]
steps:
  - RPUSH k a b c
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: LPUSH k x, expect: 4}
  - {cmd: PTTL k, expect: 59990}

name: RPUSH keeps the list's deadline
tags: [rpush]
steps:
  - RPUSH k a b c
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: RPUSH k x, expect: 4}
  - {cmd: PTTL k, expect: 59990}

name: LPOP keeps the list's deadline
tags: [lpop]
steps:
  - RPUSH k a b c
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: LPOP k, expect: a}
  - {cmd: PTTL k, expect: 59990}

name: LPUSHX keeps the list's deadline
tags: [lpushx]
steps:
  - RPUSH k a b c
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: LPUSHX k x, expect: 4}
  - {cmd: PTTL k, expect: 59990}

name: RPUSHX keeps the list's deadline
tags: [rpushx]
steps:
  - RPUSH k a b c
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: RPUSHX k x, expect: 4}
  - {cmd: PTTL k, expect: 59990}

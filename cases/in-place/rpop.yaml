name: RPOP keeps the list's deadline
tags: [rpop]
steps:
  - RPUSH k a b c
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: RPOP k, expect: c}
  - {cmd: PTTL k, expect: 59990}

name: LREM keeps the list's deadline
tags: [lrem]
steps:
  - RPUSH k a b c
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: LREM k 0 b, expect: 1}
  - {cmd: PTTL k, expect: 59990}

name: LSET keeps the list's deadline
tags: [lset]
steps:
  - RPUSH k a b c
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: LSET k 0 x, expect: OK}
  - {cmd: PTTL k, expect: 59990}

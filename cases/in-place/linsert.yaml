name: LINSERT keeps the list's deadline
tags: [linsert]
steps:
  - RPUSH k a b c
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: LINSERT k BEFORE b x, expect: 4}
  - {cmd: PTTL k, expect: 59990}

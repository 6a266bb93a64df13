name: LTRIM keeps the list's deadline
tags: [ltrim]
steps:
  - RPUSH k a b c
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: LTRIM k 0 1, expect: OK}
  - {cmd: PTTL k, expect: 59990}

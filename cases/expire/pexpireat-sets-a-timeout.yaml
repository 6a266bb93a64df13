name: PEXPIREAT sets a deadline in Unix milliseconds
tags: [pexpireat]
steps:
  - SET k v
  - advance: 10ms
  - {cmd: PEXPIREAT k 1700000060123, expect: 1}
  - {cmd: PTTL k, expect: 60113}
  - {cmd: GET k, expect: v}

name: SETBIT keeps the string's deadline
tags: [setbit]
steps:
  - SET k 10 PX 60000
  - advance: 10ms
  - {cmd: SETBIT k 100 1, expect: 0}
  - {cmd: PTTL k, expect: 59990}

name: SETRANGE keeps the string's deadline
tags: [setrange]
steps:
  - SET k 10 PX 60000
  - advance: 10ms
  - {cmd: SETRANGE k 1 xyz, expect: 4}
  - {cmd: PTTL k, expect: 59990}

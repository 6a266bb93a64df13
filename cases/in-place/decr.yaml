name: DECR keeps the string's deadline
tags: [decr]
steps:
  - SET k 10 PX 60000
  - advance: 10ms
  - {cmd: DECR k, expect: 9}
  - {cmd: PTTL k, expect: 59990}

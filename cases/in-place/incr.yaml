name: INCR keeps the string's deadline
tags: [incr]
steps:
  - SET k 10 PX 60000
  - advance: 10ms
  - {cmd: INCR k, expect: 11}
  - {cmd: PTTL k, expect: 59990}

name: APPEND keeps the string's deadline
tags: [append]
steps:
  - SET k 10 PX 60000
  - advance: 10ms
  - {cmd: APPEND k x, expect: 3}
  - {cmd: PTTL k, expect: 59990}

name: INCRBYFLOAT keeps the string's deadline
tags: [incrbyfloat]
steps:
  - SET k 10 PX 60000
  - advance: 10ms
  - {cmd: INCRBYFLOAT k 0.5, expect: 10.5}
  - {cmd: PTTL k, expect: 59990}

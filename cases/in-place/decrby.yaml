name: DECRBY keeps the string's deadline
tags: [decrby]
steps:
  - SET k 10 PX 60000
  - advance: 10ms
  - {cmd: DECRBY k 5, expect: 5}
  - {cmd: PTTL k, expect: 59990}

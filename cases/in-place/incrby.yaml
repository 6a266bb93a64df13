name: INCRBY keeps the string's deadline
tags: [incrby]
steps:
  - SET k 10 PX 60000
  - advance: 10ms
  - {cmd: INCRBY k 5, expect: 15}
  - {cmd: PTTL k, expect: 59990}

name: INCREX without a timeout keeps the deadline
tags: [increx]
requires: [redis >= 8.8]
steps:
  - SET k 5 PX 60000
  - advance: 10ms
  - {cmd: INCREX k BYINT 3, expect: [8, 3]}
  - {cmd: INCREX k BYFLOAT 0.5, expect: [8.5, 0.5]}
  - {cmd: PTTL k, expect: 59990}

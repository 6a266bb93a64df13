name: INCREX EXAT increments and sets a deadline in Unix seconds
tags: [increx]
requires: [redis >= 8.8]
steps:
  - SET k 5 PX 30000
  - advance: 10ms
  - {cmd: INCREX k EXAT 1700000060, expect: [6, 1]}
  - {cmd: PTTL k, expect: 59990}

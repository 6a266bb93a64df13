name: INCREX PXAT increments and sets a deadline in Unix milliseconds
tags: [increx]
requires: [redis >= 8.8]
steps:
  - SET k 5 PX 30000
  - advance: 10ms
  - {cmd: INCREX k PXAT 1700000060123, expect: [6, 1]}
  - {cmd: PTTL k, expect: 60113}

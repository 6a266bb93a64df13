name: GETEX PXAT reads a value and sets a deadline in Unix milliseconds
tags: [getex]
steps:
  - SET k v PX 30000
  - advance: 10ms
  - {cmd: GETEX k PXAT 1700000060123, expect: v}
  - {cmd: PTTL k, expect: 60113}

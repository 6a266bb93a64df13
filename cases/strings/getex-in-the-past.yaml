name: GETEX with a deadline in the past returns the value and deletes the key
tags: [getex]
steps:
  - SET a v
  - {cmd: GETEX a EXAT 1, expect: v}
  - SET b v
  - {cmd: GETEX b PXAT 1699999940000, expect: v}
  - {cmd: EXISTS a b, expect: 0}

name: SET PXAT stores a value with a deadline in Unix milliseconds, in place of any other
tags: [set]
steps:
  - SET old v PX 30000
  - advance: 10ms
  - {cmd: SET new v PXAT 1700000060123, expect: OK}
  - {cmd: PTTL new, expect: 60113}
  - {cmd: SET old w PXAT 1700000060123, expect: OK}
  - {cmd: PTTL old, expect: 60113}
  - {cmd: GET old, expect: w}

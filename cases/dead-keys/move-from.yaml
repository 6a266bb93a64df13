name: MOVE from a dead key moves nothing
tags: [move]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: MOVE k 1, expect: 0}
  - SELECT 1
  - {cmd: EXISTS k, expect: 0}

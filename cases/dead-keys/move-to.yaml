name: MOVE to a dead key succeeds
tags: [move]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - SELECT 1
  - SET k new
  - {cmd: MOVE k 0, expect: 1}
  - SELECT 0
  - {cmd: PTTL k, expect: -1}
  - {cmd: GET k, expect: new}

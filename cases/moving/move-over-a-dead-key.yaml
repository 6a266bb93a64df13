name: MOVE of a permanent key does not take the deadline of a dead key in its way
tags: [move]
steps:
  - SET k old PX 10
  - MOVE k 1
  - SET k new
  - advance: 40ms
  - {cmd: MOVE k 1, expect: 1}
  - SELECT 1
  - {cmd: PTTL k, expect: -1}
  - {cmd: GET k, expect: new}

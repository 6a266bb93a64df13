name: EXPIRE does not bring a dead key back
tags: [expire]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: EXPIRE k 60, expect: 0}
  - {cmd: EXISTS k, expect: 0}

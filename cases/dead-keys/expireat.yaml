name: EXPIREAT does not bring a dead key back
tags: [expireat]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: EXPIREAT k 1700000060, expect: 0}
  - {cmd: EXISTS k, expect: 0}

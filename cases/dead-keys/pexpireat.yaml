name: PEXPIREAT does not bring a dead key back
tags: [pexpireat]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: PEXPIREAT k 1700000060000, expect: 0}
  - {cmd: EXISTS k, expect: 0}

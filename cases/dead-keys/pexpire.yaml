name: PEXPIRE does not bring a dead key back
tags: [pexpire]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: PEXPIRE k 60000, expect: 0}
  - {cmd: EXISTS k, expect: 0}

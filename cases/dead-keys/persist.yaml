name: PERSIST does not bring a dead key back
tags: [persist]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: PERSIST k, expect: 0}
  - {cmd: EXISTS k, expect: 0}

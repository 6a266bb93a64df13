name: PEXPIRE with a timeout of zero or less deletes the key
tags: [pexpire]
steps:
  - SET a v
  - {cmd: PEXPIRE a 0, expect: 1}
  - {cmd: EXISTS a, expect: 0}
  - SET b v PX 60000
  - {cmd: PEXPIRE b -1, expect: 1}
  - {cmd: EXISTS b, expect: 0}
  - {cmd: PEXPIRE b -1, expect: 0}

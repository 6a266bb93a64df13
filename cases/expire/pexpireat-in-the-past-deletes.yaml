name: PEXPIREAT with a time in the past deletes the key
tags: [pexpireat]
steps:
  - SET a v
  - {cmd: PEXPIREAT a 1699999940000, expect: 1}
  - {cmd: EXISTS a, expect: 0}
  - SET b v PX 60000
  - {cmd: PEXPIREAT b -1, expect: 1}
  - {cmd: EXISTS b, expect: 0}
  - {cmd: PEXPIREAT b -1, expect: 0}

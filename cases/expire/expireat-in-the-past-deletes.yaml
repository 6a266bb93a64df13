name: EXPIREAT with a time in the past deletes the key
tags: [expireat]
steps:
  - SET a v
  - {cmd: EXPIREAT a 1699999940, expect: 1}
  - {cmd: EXISTS a, expect: 0}
  - SET b v PX 60000
  - {cmd: EXPIREAT b -1, expect: 1}
  - {cmd: EXISTS b, expect: 0}
  - {cmd: EXPIREAT b -1, expect: 0}

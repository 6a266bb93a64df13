name: EXPIREAT with the present second deletes at once, and with the next does not
tags: [expireat]
steps:
  - SET a v
  - {cmd: EXPIREAT a 1700000000, expect: 1}
  - {cmd: EXISTS a, expect: 0}
  - advance: 999ms
  - SET b v
  - {cmd: EXPIREAT b 1700000001, expect: 1}
  - {cmd: PTTL b, expect: 1}

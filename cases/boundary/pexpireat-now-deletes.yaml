name: PEXPIREAT with the present time deletes at once, and with the next millisecond does not
tags: [pexpireat]
steps:
  - SET a v
  - {cmd: PEXPIREAT a 1700000000000, expect: 1}
  - {cmd: EXISTS a, expect: 0}
  - SET b v
  - {cmd: PEXPIREAT b 1700000000001, expect: 1}
  - {cmd: PTTL b, expect: 1}

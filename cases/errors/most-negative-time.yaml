name: PEXPIRE and PEXPIREAT delete with the most negative time
tags: [pexpire, pexpireat, overflow]
steps:
  - SET a v
  - {cmd: PEXPIREAT a -9223372036854775808, expect: 1}
  - SET b v
  - {cmd: PEXPIRE b -9223372036854775808, expect: 1}
  - {cmd: EXISTS a b, expect: 0}

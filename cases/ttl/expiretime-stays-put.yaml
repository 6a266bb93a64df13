name: EXPIRETIME and PEXPIRETIME give the deadline, which does not move as time passes
tags: [expiretime, pexpiretime]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v PXAT 1700000060000
  - {cmd: EXPIRETIME k, expect: 1700000060}
  - advance: 100ms
  - {cmd: PEXPIRETIME k, expect: 1700000060000}
  - {cmd: EXPIRETIME k, expect: 1700000060}
  - {cmd: PTTL k, expect: 59900}

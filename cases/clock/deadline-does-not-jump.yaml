name: PEXPIRETIME is the same before and after a jump
tags: [pexpiretime, jump]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v EX 1000
  - jump: 500s
  - {cmd: PEXPIRETIME k, expect: 1700001000000}
  - jump: -2h
  - {cmd: PEXPIRETIME k, expect: 1700001000000}

name: EXPIRETIME leaves a key idle
tags: [object, expiretime]
requires: [redis >= 7.0, valkey]
steps:
  - SET a v EX 100
  - advance: 5s
  - EXPIRETIME a
  - PEXPIRETIME a
  - {cmd: OBJECT IDLETIME a, expect: 5}

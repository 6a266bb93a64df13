name: PEXPIRETIME finds a dead key missing
tags: [pexpiretime]
requires: [redis >= 7.0, valkey]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: PEXPIRETIME k, expect: -2}

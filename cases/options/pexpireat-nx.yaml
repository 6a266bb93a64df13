name: PEXPIREAT NX sets a timeout only on a key that has none
tags: [pexpireat, nx]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: PEXPIREAT k 1700000060000 NX, expect: 1}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: PEXPIREAT k 1700000090000 NX, expect: 0}
  - {cmd: PEXPIREAT k 1700000030000 NX, expect: 0}
  - {cmd: PTTL k, expect: 60000}

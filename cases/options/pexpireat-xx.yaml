name: PEXPIREAT XX only replaces a timeout
tags: [pexpireat, xx]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: PEXPIREAT k 1700000060000 XX, expect: 0}
  - {cmd: PTTL k, expect: -1}
  - PEXPIRE k 30000
  - {cmd: PEXPIREAT k 1700000060000 XX, expect: 1}
  - {cmd: PTTL k, expect: 60000}

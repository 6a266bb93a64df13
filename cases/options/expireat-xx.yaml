name: EXPIREAT XX only replaces a timeout
tags: [expireat, xx]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: EXPIREAT k 1700000060 XX, expect: 0}
  - {cmd: PTTL k, expect: -1}
  - PEXPIRE k 30000
  - {cmd: EXPIREAT k 1700000060 XX, expect: 1}
  - {cmd: PTTL k, expect: 60000}

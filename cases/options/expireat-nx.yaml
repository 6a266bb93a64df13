name: EXPIREAT NX sets a timeout only on a key that has none
tags: [expireat, nx]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: EXPIREAT k 1700000060 NX, expect: 1}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: EXPIREAT k 1700000090 NX, expect: 0}
  - {cmd: EXPIREAT k 1700000030 NX, expect: 0}
  - {cmd: PTTL k, expect: 60000}

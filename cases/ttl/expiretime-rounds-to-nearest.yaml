name: EXPIRETIME rounds to the nearest second
tags: [expiretime, boundary]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v PXAT 1700000060499
  - {cmd: EXPIRETIME k, expect: 1700000060}
  - PEXPIREAT k 1700000060500
  - {cmd: EXPIRETIME k, expect: 1700000061}

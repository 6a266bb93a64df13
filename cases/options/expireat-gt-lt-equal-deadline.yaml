name: EXPIREAT GT and LT refuse an equal deadline and accept one a millisecond away
tags: [expireat, gt, lt, boundary]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v PXAT 1700000060000
  - {cmd: EXPIREAT k 1700000060 GT, expect: 0}
  - {cmd: EXPIREAT k 1700000060 LT, expect: 0}
  - PEXPIREAT k 1700000059999
  - {cmd: EXPIREAT k 1700000060 GT, expect: 1}
  - PEXPIREAT k 1700000060001
  - {cmd: EXPIREAT k 1700000060 LT, expect: 1}
  - {cmd: PEXPIRETIME k, expect: 1700000060000}

name: PEXPIRE GT and LT refuse an equal deadline and accept one a millisecond away
tags: [pexpire, gt, lt, boundary]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v PXAT 1700000060000
  - {cmd: PEXPIRE k 60000 GT, expect: 0}
  - {cmd: PEXPIRE k 60000 LT, expect: 0}
  - PEXPIREAT k 1700000059999
  - {cmd: PEXPIRE k 60000 GT, expect: 1}
  - PEXPIREAT k 1700000060001
  - {cmd: PEXPIRE k 60000 LT, expect: 1}
  - {cmd: PEXPIRETIME k, expect: 1700000060000}

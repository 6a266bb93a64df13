name: EXPIREAT GT only moves a deadline later, and no timeout counts as the latest
tags: [expireat, gt]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: EXPIREAT k 1700000060 GT, expect: 0}
  - {cmd: PTTL k, expect: -1}
  - PEXPIRE k 60000
  - {cmd: EXPIREAT k 1700000030 GT, expect: 0}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: EXPIREAT k 1700000090 GT, expect: 1}
  - {cmd: PTTL k, expect: 90000}

name: PEXPIREAT GT only moves a deadline later, and no timeout counts as the latest
tags: [pexpireat, gt]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: PEXPIREAT k 1700000060000 GT, expect: 0}
  - {cmd: PTTL k, expect: -1}
  - PEXPIRE k 60000
  - {cmd: PEXPIREAT k 1700000030000 GT, expect: 0}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: PEXPIREAT k 1700000090000 GT, expect: 1}
  - {cmd: PTTL k, expect: 90000}

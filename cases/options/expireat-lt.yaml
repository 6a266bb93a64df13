name: EXPIREAT LT only moves a deadline earlier, and no timeout counts as the latest
tags: [expireat, lt]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: EXPIREAT k 1700000060 LT, expect: 1}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: EXPIREAT k 1700000090 LT, expect: 0}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: EXPIREAT k 1700000030 LT, expect: 1}
  - {cmd: PTTL k, expect: 30000}

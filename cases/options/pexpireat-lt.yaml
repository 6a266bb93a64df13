name: PEXPIREAT LT only moves a deadline earlier, and no timeout counts as the latest
tags: [pexpireat, lt]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: PEXPIREAT k 1700000060000 LT, expect: 1}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: PEXPIREAT k 1700000090000 LT, expect: 0}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: PEXPIREAT k 1700000030000 LT, expect: 1}
  - {cmd: PTTL k, expect: 30000}

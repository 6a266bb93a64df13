name: PEXPIRE LT only moves a deadline earlier, and no timeout counts as the latest
tags: [pexpire, lt]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: PEXPIRE k 60000 LT, expect: 1}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: PEXPIRE k 90000 LT, expect: 0}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: PEXPIRE k 30000 LT, expect: 1}
  - {cmd: PTTL k, expect: 30000}

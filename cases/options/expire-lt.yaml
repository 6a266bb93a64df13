name: EXPIRE LT only moves a deadline earlier, and no timeout counts as the latest
tags: [expire, lt]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: EXPIRE k 60 LT, expect: 1}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: EXPIRE k 90 LT, expect: 0}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: EXPIRE k 30 LT, expect: 1}
  - {cmd: PTTL k, expect: 30000}

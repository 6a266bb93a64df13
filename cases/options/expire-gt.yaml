name: EXPIRE GT only moves a deadline later, and no timeout counts as the latest
tags: [expire, gt]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: EXPIRE k 60 GT, expect: 0}
  - {cmd: PTTL k, expect: -1}
  - PEXPIRE k 60000
  - {cmd: EXPIRE k 30 GT, expect: 0}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: EXPIRE k 90 GT, expect: 1}
  - {cmd: PTTL k, expect: 90000}

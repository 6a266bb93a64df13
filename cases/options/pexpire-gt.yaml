name: PEXPIRE GT only moves a deadline later, and no timeout counts as the latest
tags: [pexpire, gt]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: PEXPIRE k 60000 GT, expect: 0}
  - {cmd: PTTL k, expect: -1}
  - PEXPIRE k 60000
  - {cmd: PEXPIRE k 30000 GT, expect: 0}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: PEXPIRE k 90000 GT, expect: 1}
  - {cmd: PTTL k, expect: 90000}

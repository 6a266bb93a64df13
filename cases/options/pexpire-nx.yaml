name: PEXPIRE NX sets a timeout only on a key that has none
tags: [pexpire, nx]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: PEXPIRE k 60000 NX, expect: 1}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: PEXPIRE k 90000 NX, expect: 0}
  - {cmd: PEXPIRE k 30000 NX, expect: 0}
  - {cmd: PTTL k, expect: 60000}

name: EXPIRE NX sets a timeout only on a key that has none
tags: [expire, nx]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: EXPIRE k 60 NX, expect: 1}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: EXPIRE k 90 NX, expect: 0}
  - {cmd: EXPIRE k 30 NX, expect: 0}
  - {cmd: PTTL k, expect: 60000}

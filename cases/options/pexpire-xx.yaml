name: PEXPIRE XX only replaces a timeout
tags: [pexpire, xx]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: PEXPIRE k 60000 XX, expect: 0}
  - {cmd: PTTL k, expect: -1}
  - PEXPIRE k 30000
  - {cmd: PEXPIRE k 60000 XX, expect: 1}
  - {cmd: PTTL k, expect: 60000}

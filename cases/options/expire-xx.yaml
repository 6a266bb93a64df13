name: EXPIRE XX only replaces a timeout
tags: [expire, xx]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: EXPIRE k 60 XX, expect: 0}
  - {cmd: PTTL k, expect: -1}
  - PEXPIRE k 30000
  - {cmd: EXPIRE k 60 XX, expect: 1}
  - {cmd: PTTL k, expect: 60000}

name: HGETEX on a writable replica does not read a dead hash
tags: [replica, hgetex, fields]
requires: [redis >= 8.0, valkey >= 9.0]
replicas: 1
active_expiry: off
steps:
  - {cmd: CONFIG SET replica-read-only no, node: replica}
  - HSET h f 1
  - PEXPIRE h 10
  - advance: 40ms
  - {cmd: HGETEX h FIELDS 1 f, node: replica, expect: [null]}

name: A write on a writable replica starts a dead key afresh
tags: [replica]
requires: [redis >= 7.0, valkey]
active_expiry: off
replicas: 1
steps:
  - {cmd: CONFIG SET replica-read-only no, node: replica}
  - SET k 5 PX 100
  - advance: 1s
  - {cmd: INCR k, node: replica, expect: 1}
  - {cmd: PTTL k, node: replica, expect: -1}

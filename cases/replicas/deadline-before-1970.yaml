name: A key that a writable replica is told to expire before 1970 is gone after the next tick
tags: [replica, pexpireat]
replicas: 1
steps:
  - {cmd: CONFIG SET replica-read-only no, node: replica}
  - {cmd: SET own v, node: replica}
  - {cmd: PEXPIREAT own -5, node: replica, expect: 1}
  - {cmd: EXISTS own, node: replica}
  - advance: 100ms
  - {cmd: DBSIZE, node: replica, expect: 0}
  - {cmd: SET own v, node: replica}
  - {cmd: PEXPIREAT own 0, node: replica, expect: 1}
  - {cmd: EXISTS own, node: replica, expect: 0}

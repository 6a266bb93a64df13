name: A writable replica reclaims the keys that it was given directly
tags: [replica]
replicas: 1
steps:
  - {cmd: CONFIG SET replica-read-only no, node: replica}
  - {cmd: SET own v PX 100, node: replica}
  - {cmd: PTTL own, node: replica, expect: 100}
  - advance: 1s
  - {cmd: DBSIZE, node: replica, expect: 0}

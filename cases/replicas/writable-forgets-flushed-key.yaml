name: After FLUSHALL, a key from the primary that is named like one of a writable replica is not its own
tags: [replica]
replicas: 1
steps:
  - {cmd: CONFIG SET replica-read-only no, node: replica}
  - {cmd: SET k v PX 60000, node: replica}
  - FLUSHALL
  - SET k v PX 60000
  - {jump: 2m, node: replica}
  - advance: 100ms
  - {cmd: DBSIZE, node: replica, expect: 1}

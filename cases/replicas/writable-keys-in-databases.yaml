name: A writable replica reclaims its own keys of one name in each database, each at its time
tags: [replica]
replicas: 1
steps:
  - {cmd: CONFIG SET replica-read-only no, node: replica}
  - {cmd: SET k v PX 100, node: replica}
  - {cmd: SELECT 1, node: replica}
  - {cmd: SET k v PX 2000, node: replica}
  - {cmd: SELECT 15, node: replica}
  - {cmd: SET k v PX 100, node: replica}
  - {advance: 1s, node: replica, events: [expired k, expired k 15]}
  - {cmd: DBSIZE, node: replica, expect: 0}
  - {cmd: SELECT 1, node: replica}
  - {cmd: DBSIZE, node: replica, expect: 1}
  - advance: 2s
  - {cmd: DBSIZE, node: replica, expect: 0}

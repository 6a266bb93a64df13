name: Once a writable replica has reclaimed its own key, a key of that name from the primary is not its own
tags: [replica]
replicas: 1
steps:
  - {cmd: CONFIG SET replica-read-only no, node: replica}
  - {cmd: SET k v PX 10, node: replica}
  - advance: 100ms
  - SET k v PX 60000
  - {jump: 2m, node: replica}
  - advance: 100ms
  - {cmd: DBSIZE, node: replica, expect: 1}

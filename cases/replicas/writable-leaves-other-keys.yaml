name: A writable replica reclaims neither the keys of its primary nor its own that lost their timeouts
tags: [replica]
replicas: 1
steps:
  - {cmd: CONFIG SET replica-read-only no, node: replica}
  - SET k theirs PX 60000
  - {cmd: SELECT 1, node: replica}
  - {cmd: SET k own PX 100, node: replica}
  - {cmd: SET kept own PX 100, node: replica}
  - {cmd: PERSIST kept, node: replica}
  - {jump: 2m, node: replica}
  - advance: 100ms
  - {cmd: DBSIZE, node: replica, expect: 1}
  - {cmd: GET kept, node: replica, expect: own}
  - {cmd: SELECT 0, node: replica}
  - {cmd: DBSIZE, node: replica, expect: 1}

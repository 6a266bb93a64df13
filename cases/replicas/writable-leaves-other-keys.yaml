name: A writable replica reclaims neither the keys of its primary nor its own that lost their timeouts
tags: [replica]
replicas: 1
steps:
  - {cmd: CONFIG SET replica-read-only no, node: replica}
  - SET theirs v PX 60000
  - SELECT 1
  - SET own v PX 60000
  - {cmd: SET own v PX 100, node: replica}
  - {cmd: SET kept v PX 100, node: replica}
  - {cmd: PERSIST kept, node: replica}
  - {jump: 2m, node: replica}
  - advance: 100ms
  - {cmd: DBSIZE, node: replica, expect: 2}
  - {cmd: GET kept, node: replica, expect: v}
  - {cmd: SELECT 1, node: replica}
  - {cmd: DBSIZE, node: replica, expect: 1}

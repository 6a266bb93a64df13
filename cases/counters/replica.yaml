name: A replica counts only the expiries of its own keys, and lists those until they go
tags: [info, replica]
replicas: 1
steps:
  - {cmd: CONFIG SET replica-read-only no, node: replica}
  - SET theirs v PX 100
  - {cmd: INFO stats, node: replica, expect: {field: [slave_expires_tracked_keys, 0]}}
  - {cmd: SET a v PX 100, node: replica}
  - {cmd: SET b v PX 1500, node: replica}
  - {cmd: SET c v PX 100, node: replica}
  - {cmd: PERSIST c, node: replica}
  - {cmd: SELECT 1, node: replica}
  - {cmd: SET b v PX 100, node: replica}
  - {cmd: INFO stats, node: replica, expect: {field: [slave_expires_tracked_keys, 3]}}
  - advance: 1s
  - {cmd: INFO stats, node: replica, expect: {field: [slave_expires_tracked_keys, 1]}}
  - {cmd: INFO stats, node: replica, expect: {field: [expired_keys, 2]}}
  - {cmd: INFO stats, expect: {field: [expired_keys, 1]}}
  - FLUSHALL
  - {cmd: INFO stats, node: replica, expect: {field: [slave_expires_tracked_keys, 0]}}

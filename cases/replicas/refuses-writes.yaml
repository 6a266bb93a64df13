name: A read-only replica refuses EXPIRE and PERSIST
tags: [expire, persist, replica]
replicas: 1
steps:
  - SET k v PX 60000
  - {cmd: EXPIRE k 1, node: replica, error: READONLY}
  - {cmd: PERSIST k, node: replica, error: READONLY}
  - {cmd: PTTL k, node: replica, expect: 60000}

name: DEBUG RELOAD on a replica keeps dead keys for the primary to decide on
tags: [replica, reload]
replicas: 1
steps:
  - SET k v PX 10000
  - {jump: 1m, node: replica}
  - {cmd: DEBUG RELOAD, node: replica}
  - {cmd: GET k, node: replica, expect: null}
  - PERSIST k
  - {cmd: GET k, node: replica, expect: v}

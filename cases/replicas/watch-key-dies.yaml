name: A key that dies by the clock of a replica aborts a transaction there, before any deletion arrives
tags: [replica, watch, boundary]
replicas: 1
steps:
  - SET k v PX 1000
  - {cmd: WATCH k, node: replica}
  - {jump: 1s, node: replica}
  - {cmd: MULTI, node: replica}
  - {cmd: GET k, node: replica}
  - {cmd: EXEC, node: replica, expect: [v]}
  - {cmd: WATCH k, node: replica}
  - {jump: 1ms, node: replica}
  - {cmd: MULTI, node: replica}
  - {cmd: GET k, node: replica}
  - {cmd: EXEC, node: replica, expect: null}

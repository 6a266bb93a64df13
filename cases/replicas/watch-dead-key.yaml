name: On a replica, the deletion of a key that was dead when it was watched is no change
tags: [replica, watch]
requires: [redis >= 7.0, valkey]
replicas: 1
active_expiry: off
steps:
  - SET k v PX 10
  - advance: 11ms
  - {cmd: WATCH k, node: replica}
  - GET k
  - {cmd: MULTI, node: replica}
  - {cmd: DBSIZE, node: replica}
  - {cmd: EXEC, node: replica, expect: [0]}

name: A replica hides a dead key, still counts it, and drops it when the primary does
tags: [replica]
active_expiry: off
replicas: 1
steps:
  - SET k v PX 100
  - advance: 100ms
  - {cmd: GET k, node: replica, expect: v}
  - advance: 1ms
  - {cmd: GET k, node: replica, expect: null, events: []}
  - {cmd: EXISTS k, node: replica, expect: 0}
  - {cmd: PTTL k, node: replica, expect: -2}
  - {cmd: DBSIZE, node: replica, expect: 1}
  - {cmd: GET k, expect: null}
  - {cmd: DBSIZE, node: replica, expect: 0}

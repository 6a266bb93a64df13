name: A promoted replica reclaims the dead keys that it held
tags: [replica, promote]
replicas: 1
steps:
  - SET a v PX 100
  - SET b v PX 100
  - hold: replica
  - advance: 1s
  - promote: replica
  - {cmd: DBSIZE, node: replica, expect: 2}
  - {cmd: GET a, node: replica, expect: null, events: [expired a]}
  - {advance: 100ms, node: replica, events: [expired b]}
  - {cmd: DBSIZE, node: replica, expect: 0}

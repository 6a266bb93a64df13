name: A replica cut off from its primary reclaims nothing, however long it waits
tags: [replica]
replicas: 1
steps:
  - SET k v PX 100
  - hold: replica
  - advance: 1h
  - {cmd: DBSIZE, expect: 0}
  - {cmd: GET k, node: replica, expect: null}
  - {cmd: DBSIZE, node: replica, expect: 1}
  - release: replica
  - {cmd: DBSIZE, node: replica, expect: 0}

name: A replica is told of no expiry until the pause of its primary is over
tags: [pause, replica]
replicas: 1
steps:
  - SET k v PX 10
  - CLIENT PAUSE 60000 WRITE
  - advance: 1s
  - {cmd: GET k, expect: null, propagates: []}
  - {cmd: DBSIZE, node: replica, expect: 1}
  - CLIENT UNPAUSE
  - advance: 100ms
  - {cmd: DBSIZE, node: replica, expect: 0}

name: A refresh that never reached a replica is lost when it is promoted
tags: [replica, promote]
replicas: 1
steps:
  - SET lock a EX 10
  - hold: replica
  - EXPIRE lock 100
  - promote: replica
  - advance: 11s
  - {cmd: GET lock, expect: a}
  - {cmd: SET lock b NX, node: replica, expect: OK}

name: Lag does not lengthen a timeout on a replica
tags: [replica]
requires: [redis >= 7.0, valkey]
replicas: 1
steps:
  - hold: replica
  - SET a v EX 100
  - SET b v
  - EXPIRE b 100
  - advance: 30s
  - release: replica
  - {cmd: PTTL a, node: replica, expect: 70000}
  - {cmd: PTTL b, node: replica, expect: 70000}

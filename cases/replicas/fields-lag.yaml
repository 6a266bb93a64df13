name: Lag does not lengthen a field's timeout on a replica
tags: [replica, fields]
requires: [redis >= 7.4, valkey >= 9.0]
replicas: 1
steps:
  - hold: replica
  - HSET h f 1 g 2
  - HEXPIRE h 100 FIELDS 1 f
  - advance: 30s
  - release: replica
  - {cmd: HPTTL h FIELDS 2 f g, node: replica, expect: [70000, -1]}

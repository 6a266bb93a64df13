name: A promoted replica reclaims the dead fields that it held
tags: [replica, fields, promote]
requires: [redis >= 7.4, valkey >= 9.0]
replicas: 1
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 100 FIELDS 1 f
  - hold: replica
  - advance: 1s
  - promote: replica
  - {cmd: HLEN h, node: replica, expect: 2}
  - {advance: 100ms, node: replica, events: [hexpired h]}
  - {cmd: HLEN h, node: replica, expect: 1}

name: HEXPIRE of a live and a dead field sets the live one's deadline on a replica
description: >-
  Redis brings the dead field back on both nodes, and Valkey on the replica alone.
tags: [hexpire, replica, fields, defect]
requires: [redis >= 7.4, valkey >= 9.0]
active_expiry: off
replicas: 1
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - HEXPIRE h 60 FIELDS 2 f g
  - {cmd: HPTTL h FIELDS 1 g, node: replica, expect: [60000]}
  - HGET h f
  - {cmd: HGET h f, node: replica}

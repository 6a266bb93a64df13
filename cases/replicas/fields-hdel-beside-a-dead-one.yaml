name: HDEL of a live and a dead field leaves neither to read on a replica
description: >-
  Valkey keeps the dead field on the primary and sends both, so only the replica loses the key.
tags: [hdel, replica, fields, defect]
requires: [redis >= 7.4, valkey >= 9.0]
active_expiry: off
replicas: 1
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - HDEL h f g
  - {cmd: HGETALL h, node: replica, expect: []}
  - {cmd: EXISTS h, node: replica}
  - EXISTS h

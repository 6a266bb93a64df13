name: HMGET on a replica hides a dead field and reclaims nothing
description: >-
  Redis announces hexpired on the replica all the same.
tags: [hmget, replica, fields]
requires: [redis >= 7.4, valkey >= 9.0]
replicas: 1
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 100 FIELDS 1 f
  - hold: replica
  - advance: 1s
  - {cmd: HMGET h f g, node: replica, expect: [null, 2]}
  - {cmd: HLEN h, node: replica, expect: 2}

name: HRANDFIELD on a replica reclaims no field
tags: [hrandfield, replica]
requires: [redis >= 7.4, valkey >= 9.0]
replicas: 1
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - {cmd: HRANDFIELD h 5, node: replica}
  - {cmd: HSCAN h 0 COUNT 100, node: replica, expect: [0, [g, 2]]}
  - {cmd: HLEN h, node: replica, expect: 2}

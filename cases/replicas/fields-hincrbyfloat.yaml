name: HINCRBYFLOAT keeps a field's deadline on a replica
tags: [hincrbyfloat, replica, fields]
requires: [redis >= 7.4.7, valkey >= 9.0]
replicas: 1
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - {cmd: HINCRBYFLOAT h f 0.5, expect: 1.5}
  - {cmd: HGET h f, node: replica, expect: 1.5}
  - {cmd: HPTTL h FIELDS 1 f, node: replica, expect: [60000]}

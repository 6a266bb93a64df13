name: In early Redis 7.4, HINCRBYFLOAT keeps a field's deadline on the primary
description: >-
  Redis 7.4.0 sends a plain HSET, so the field loses its timeout on the replica.
tags: [hincrbyfloat, replica, fields, defect]
requires: [redis >= 7.4 < 7.4.7]
replicas: 1
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - {cmd: HINCRBYFLOAT h f 0.5, expect: 1.5}
  - {cmd: HPTTL h FIELDS 1 f, expect: [60000]}
  - {cmd: HGET h f, node: replica, expect: 1.5}
  - {cmd: HPTTL h FIELDS 1 f, node: replica}

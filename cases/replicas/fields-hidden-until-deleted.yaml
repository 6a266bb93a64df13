name: A replica holds a field's deadline, hides the field after it, and drops it when the primary does
tags: [replica, fields]
requires: [redis >= 7.4, valkey >= 9.0]
replicas: 1
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 100 FIELDS 1 f
  - {cmd: HPTTL h FIELDS 2 f g, node: replica, expect: [100, -1]}
  - hold: replica
  - advance: 1s
  - {cmd: HGET h f, node: replica, expect: null}
  - {cmd: HLEN h, node: replica, expect: 2}
  - release: replica
  - {cmd: HLEN h, node: replica, expect: 1}

name: An HPERSIST that arrives after the deadline leaves the rest of the hash as on the primary
tags: [hpersist, replica, fields]
requires: [redis >= 7.4, valkey >= 9.0]
replicas: 1
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 100 FIELDS 1 f
  - hold: replica
  - {cmd: HPERSIST h FIELDS 1 f, expect: [1]}
  - advance: 1s
  - release: replica
  - {cmd: HGET h f, node: replica}
  - {cmd: HGET h g, node: replica, expect: 2}
  - {cmd: HGET h f, expect: 1}

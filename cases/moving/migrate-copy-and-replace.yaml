name: MIGRATE COPY leaves the deadline behind, and only REPLACE changes that of a key at the target
tags: [migrate]
replicas: 1
steps:
  - promote: replica
  - SET k v PX 60000
  - {cmd: SET k old PX 5000, node: replica}
  - advance: 10ms
  - {cmd: MIGRATE @replica 0 k 0 1000, error: ERR Target instance replied with error}
  - {cmd: PTTL k, node: replica, expect: 4990}
  - {cmd: MIGRATE @replica 0 k 0 1000 COPY REPLACE, expect: OK}
  - {cmd: PTTL k, expect: 59990}
  - {cmd: PTTL k, node: replica, expect: 59990}
  - PERSIST k
  - {cmd: MIGRATE @replica 0 k 0 1000 REPLACE, expect: OK}
  - {cmd: PTTL k, expect: -2}
  - {cmd: PTTL k, node: replica, expect: -1}

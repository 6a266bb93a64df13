name: After a full copy that is loaded beside the old data, a writable replica no longer reclaims its old key's name
tags: [replica, writable]
requires: [redis >= 7.0, valkey]
replicas: 1
config: {replica-read-only: no, repl-diskless-load: swapdb}
steps:
  - SET k theirs PX 5000
  - {cmd: SET k own PX 5000, node: replica}
  - stop: primary
  - start: primary
  - {cmd: GET k, node: replica, expect: theirs}
  - hold: replica
  - advance: 6s
  - {cmd: DBSIZE, node: replica, expect: 1}

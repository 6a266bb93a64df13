name: Once a writable replica has reclaimed its own key, a key of that name from the primary is not its own
description: The replica still has a key of its own named b in another database.
tags: [replica]
replicas: 1
steps:
  - {cmd: CONFIG SET replica-read-only no, node: replica}
  - {cmd: SET a v PX 10, node: replica}
  - {cmd: SET b v PX 10, node: replica}
  - {cmd: SELECT 1, node: replica, client: other}
  - {cmd: SET b v EX 3600, node: replica, client: other}
  - advance: 100ms
  - SET a v PX 60000
  - SET b v PX 60000
  - {jump: 2m, node: replica}
  - advance: 100ms
  - {cmd: DBSIZE, node: replica, expect: 2}

name: A writable replica hides a key of its own that was renamed, once it is dead
description: >-
  Redis 8.6 and later never reclaim it in the background.
tags: [replica, rename, defect]
replicas: 1
steps:
  - {cmd: CONFIG SET replica-read-only no, node: replica}
  - {cmd: SET a v PX 100, node: replica}
  - {cmd: RENAME a b, node: replica}
  - {cmd: PTTL b, node: replica, expect: 100}
  - advance: 1s
  - {cmd: DBSIZE, node: replica}
  - {cmd: GET b, node: replica, expect: null}

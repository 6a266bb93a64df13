name: However late a timeout reaches a replica, the key goes when the primary's does
description: >-
  Redis 6.2 sends a relative timeout, so the replica reports 100 seconds where the primary reports
  70.
tags: [replica, defect]
replicas: 1
steps:
  - hold: replica
  - SET k v EX 100
  - advance: 30s
  - release: replica
  - {cmd: PTTL k, node: replica}
  - {cmd: PTTL k, expect: 70000}
  - advance: 71s
  - {cmd: DBSIZE, node: replica, expect: 0}

name: Before Redis 7.0, a timeout that lag lengthened on a replica still ends with the primary's
description: >-
  The timeout is sent as a relative one, so the replica reports 100 seconds where the primary
  reports 70.
tags: [replica]
requires: [redis 6.2]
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

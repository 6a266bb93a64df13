name: A dead key that a primary leaves out of its RDB file at a start leaves the replica too
tags: [replica, resync, rdb]
description: From Redis 7.0 the replica resumes and is sent a deletion. Before that it takes a full copy.
replicas: 1
steps:
  - SET lives v PX 60000
  - SELECT 3
  - SET dies v PX 1000
  - disconnect: replica
  - stop: primary
  - advance: 2s
  - start: primary
  - {follow: primary, node: replica}
  - {cmd: PTTL lives, node: replica, expect: 58000}
  - {cmd: SELECT 3, node: replica}
  - {cmd: DBSIZE, node: replica, expect: 0}

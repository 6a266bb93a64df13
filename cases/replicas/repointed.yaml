name: A replica that is pointed at a promoted one resumes, and takes its expiries from there
tags: [replica, resync, promotion]
replicas: 2
steps:
  - SET k v PX 1000
  - disconnect: replica2
  - PEXPIREAT k 1700000005000
  - promote: replica
  - {follow: replica, node: replica2, expect: partial}
  - PERSIST k
  - {cmd: PTTL k, node: replica2, expect: 5000}
  - advance: 6s
  - {cmd: DBSIZE, node: replica2, expect: 0}
  - {cmd: GET k, expect: v}

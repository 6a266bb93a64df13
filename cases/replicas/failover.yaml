name: After a failover the former primary resumes, reclaims nothing, and is told of expiries
tags: [replica, resync, promotion]
replicas: 1
steps:
  - SET k v PX 10000
  - promote: replica
  - {follow: replica, node: primary, expect: partial}
  - {jump: 1m, node: primary}
  - {advance: 1s, events: []}
  - {cmd: GET k, expect: null}
  - {cmd: DBSIZE, expect: 1}
  - {cmd: PTTL k, node: replica, expect: 9000}
  - advance: 10s
  - {cmd: DBSIZE, expect: 0}

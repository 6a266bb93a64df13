name: An expiry on the primary reaches every replica as a deletion
tags: [replica]
replicas: 2
steps:
  - SET k v PX 100
  - {cmd: DBSIZE, node: replica2, expect: 1}
  - {advance: 200ms, events: [expired k]}
  - {cmd: DBSIZE, node: replica, expect: 0}
  - {cmd: DBSIZE, node: replica2, expect: 0}

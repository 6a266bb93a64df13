name: An expiry on the primary reaches every replica as a deletion
tags: [replica]
replicas: 2
steps:
  - SET k v PX 100
  - {advance: 200ms, node: replica, events: [del k]}
  - {cmd: DBSIZE, node: replica, expect: 0}
  - {cmd: DBSIZE, node: replica2, expect: 0}

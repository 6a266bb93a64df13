name: A timeout that was set while the link was down ends at the same moment on the replica
tags: [replica, resync]
requires: [redis >= 7.0, valkey]
replicas: 1
steps:
  - disconnect: replica
  - SET a v PX 60000
  - SET b v
  - EXPIRE b 70
  - advance: 10s
  - {follow: primary, node: replica, expect: partial}
  - {cmd: PTTL a, node: replica, expect: 50000}
  - {cmd: PTTL b, node: replica, expect: 60000}

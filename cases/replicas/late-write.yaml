name: A write that arrives after the deadline applies to the old value on a replica
tags: [replica]
replicas: 1
steps:
  - SET k 5 PX 100
  - hold: replica
  - INCR k
  - PEXPIRE k 60000
  - advance: 1s
  - release: replica
  - {cmd: GET k, node: replica, expect: 6}

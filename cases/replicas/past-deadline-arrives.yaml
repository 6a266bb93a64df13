name: A deadline that is over when it arrives does not delete the key on a replica
tags: [replica]
replicas: 1
steps:
  - SET k v
  - hold: replica
  - PEXPIREAT k 1700000000100
  - PERSIST k
  - advance: 1s
  - release: replica
  - {cmd: GET k, node: replica, expect: v}

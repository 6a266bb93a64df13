name: A PERSIST that arrives after the deadline still saves the key on a replica
tags: [persist, replica]
replicas: 1
steps:
  - SET k v PX 100
  - hold: replica
  - PERSIST k
  - advance: 1s
  - {cmd: GET k, node: replica, expect: null}
  - release: replica
  - {cmd: GET k, node: replica, expect: v}
  - {cmd: PTTL k, node: replica, expect: -1}

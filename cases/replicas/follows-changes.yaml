name: A replica keeps, moves and clears timeouts as its primary does
tags: [replica]
replicas: 1
steps:
  - SET a 1 PX 60000
  - INCRBYFLOAT a 0.5
  - RENAME a b
  - {cmd: PTTL b, node: replica, expect: 60000}
  - GETEX b PERSIST
  - {cmd: PTTL b, node: replica, expect: -1}
  - EXPIRE b 0
  - {cmd: EXISTS b, node: replica, expect: 0}

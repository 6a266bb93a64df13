name: A replica whose clock is behind loses a key when its primary does
tags: [replica, jump]
replicas: 1
steps:
  - SET k v EX 100
  - {jump: -1h, node: replica}
  - {cmd: PTTL k, node: replica, expect: 3700000}
  - advance: 101s
  - {cmd: GET k, node: replica, expect: null}
  - {cmd: DBSIZE, node: replica, expect: 0}

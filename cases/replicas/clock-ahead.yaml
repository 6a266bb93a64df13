name: A replica whose clock is ahead hides a key that its primary still has
tags: [replica, jump]
replicas: 1
steps:
  - SET k v EX 100
  - {jump: 200s, node: replica}
  - advance: 1s
  - {cmd: GET k, node: replica, expect: null}
  - {cmd: DBSIZE, node: replica, expect: 1}
  - {cmd: GET k, expect: v}
  - {jump: -200s, node: replica}
  - {cmd: PTTL k, node: replica, expect: 99000}

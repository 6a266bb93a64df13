name: A promoted replica expires keys at their original deadlines
tags: [replica, promote]
replicas: 1
steps:
  - SET k v EX 100
  - advance: 40s
  - promote: replica
  - {cmd: PTTL k, node: replica, expect: 60000}
  - advance: 60s
  - {cmd: GET k, node: replica, expect: v}
  - advance: 1ms
  - {cmd: GET k, node: replica, expect: null, events: [expired k]}

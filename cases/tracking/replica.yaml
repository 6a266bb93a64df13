name: A replica's client is told of an expiry when the primary's deletion arrives
tags: [tracking, replica]
protocol: 3
replicas: 1
steps:
  - SET a v PX 100
  - {cmd: CLIENT TRACKING ON, node: replica}
  - {cmd: GET a, node: replica}
  - hold: replica
  - advance: 1s
  - {cmd: GET a, node: replica, expect: null, pushes: []}
  - {cmd: PING, node: replica, pushes: []}
  - release: replica
  - {cmd: PING, node: replica, pushes: [invalidate a]}

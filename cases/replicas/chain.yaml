name: An expiry passes down a chain of replicas, and the clock of the middle one decides nothing
tags: [replica, chain]
replicas: 2
steps:
  - {follow: replica, node: replica2, expect: partial}
  - SET k v PX 10000
  - {jump: 1m, node: replica}
  - advance: 1s
  - {cmd: GET k, node: replica, expect: null}
  - {cmd: PTTL k, node: replica2, expect: 9000}
  - hold: replica
  - advance: 10s
  - {cmd: DBSIZE, node: replica2, expect: 1}
  - release: replica
  - {cmd: DBSIZE, node: replica2, expect: 0}

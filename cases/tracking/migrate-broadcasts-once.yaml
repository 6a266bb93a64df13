name: A key that one MIGRATE restores twice is broadcast once
tags: [tracking, migrate]
protocol: 3
replicas: 1
steps:
  - promote: replica
  - {cmd: CLIENT TRACKING ON BCAST, node: replica}
  - SET a v PX 1000
  - {cmd: 'MIGRATE @replica 0 "" 0 1000 REPLACE KEYS a a', expect: OK}
  - {cmd: PTTL a, node: replica, expect: 1000, pushes: [invalidate a]}

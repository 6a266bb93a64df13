name: MIGRATE sends no dead key, overwrites a dead one, and keeps a key in its last millisecond volatile
tags: [migrate, boundary]
replicas: 1
active_expiry: off
steps:
  - promote: replica
  - SET dead1 v PX 9
  - SET dead2 v PX 9
  - SET due v PX 10
  - SET last v PX 11
  - {cmd: SET last old PX 9, node: replica}
  - advance: 10ms
  - {cmd: MIGRATE @replica 0 dead1 0 1000, expect: NOKEY}
  - {cmd: 'MIGRATE @replica 0 "" 0 1000 KEYS dead2 due last', expect: OK}
  - {cmd: DBSIZE, expect: 0}
  - {cmd: DBSIZE, node: replica, expect: 2}
  - {cmd: PTTL due, node: replica, expect: 1}
  - {cmd: PTTL last, node: replica, expect: 1}

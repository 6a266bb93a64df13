name: A replica that resumes is sent the expiries and the rescues of fields that it missed
tags: [replica, resync, fields]
description: h0 is small and h1 is large.
requires: [redis >= 7.4, valkey >= 9.0]
replicas: 1
steps:
  - HSET h0 dead 1 live 2
  - HSET h1 dead 1 live a-value-that-is-long-enough-to-take-its-hash-out-of-the-compact-encoding
  - repeat: 2
    steps:
      - HPEXPIRE h$i 1000 FIELDS 2 dead live
  - disconnect: replica
  - repeat: 2
    steps:
      - HPEXPIRE h$i 60000 FIELDS 1 live
  - advance: 2s
  - repeat: 2
    steps:
      - {cmd: HLEN h$i, node: replica, expect: 2}
  - {follow: primary, node: replica, expect: partial}
  - repeat: 2
    steps:
      - {cmd: HLEN h$i, node: replica, expect: 1}
      - {cmd: HPTTL h$i FIELDS 2 dead live, node: replica, expect: [-2, 58000]}

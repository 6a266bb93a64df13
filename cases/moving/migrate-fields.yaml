name: MIGRATE carries the deadlines of fields to another database of the target, whose cycle reclaims them
tags: [migrate, fields]
description: h0 is small, h1 is large, and h2 has been large and is small again.
requires: [redis >= 7.4, valkey >= 9.0]
replicas: 1
steps:
  - promote: replica
  - repeat: 3
    steps:
      - HSET h$i a 1 b 2 c 3 d 4 permanent 5
  - HSET h1 permanent a-value-that-is-long-enough-to-take-its-hash-out-of-the-compact-encoding
  - HSET h2 permanent a-value-that-is-long-enough-to-take-its-hash-out-of-the-compact-encoding
  - HSET h2 permanent 5
  - repeat: 3
    steps:
      - HPEXPIRE h$i 20002 FIELDS 2 a d
      - HPEXPIRE h$i 10001 FIELDS 1 b
      - HPEXPIRE h$i 6000000000003 FIELDS 1 c
  - advance: 10ms
  - repeat: 3
    steps:
      - {cmd: MIGRATE @replica 0 h$i 3 1000, expect: OK}
  - {cmd: SELECT 3, node: replica}
  - repeat: 3
    steps:
      - {cmd: HPTTL h$i FIELDS 5 a b c d permanent, node: replica, expect: [19992, 9991, 5999999999993, 19992, -1]}
  - advance: 10100ms
  - repeat: 3
    steps:
      - {cmd: HLEN h$i, node: replica, expect: 4}
  - advance: 10s
  - repeat: 3
    steps:
      - {cmd: HKEYS h$i, node: replica, expect: [c, permanent]}
      - {cmd: HLEN h$i, node: replica, expect: 2}

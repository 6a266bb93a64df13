name: A payload holds the deadlines of fields, and the cycle reclaims them in the restored hash
tags: [restore, fields]
description: h0 is small, h1 is large, and h2 has been large and is small again.
requires: [redis >= 7.4, valkey >= 9.0]
steps:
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
  - repeat: 3
    steps:
      - {cmd: DUMP h$i, save: payload$i}
      - DEL h$i
  - advance: 10ms
  - repeat: 3
    steps:
      - {cmd: [RESTORE, copy$i, 0, {saved: payload$i}], expect: OK}
      - {cmd: PTTL copy$i, expect: -1}
  - repeat: 3
    steps:
      - {cmd: HPTTL copy$i FIELDS 5 a b c d permanent, expect: [19992, 9991, 5999999999993, 19992, -1]}
  - advance: 10100ms
  - repeat: 3
    steps:
      - {cmd: HLEN copy$i, expect: 4}
  - advance: 10s
  - repeat: 3
    steps:
      - {cmd: HKEYS copy$i, expect: [c, permanent]}
      - {cmd: HLEN copy$i, expect: 2}

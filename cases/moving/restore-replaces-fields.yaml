name: RESTORE REPLACE drops the timeouts of the fields that it replaces
tags: [restore, fields]
description: h0 is small and h1 is large.
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h0 f 1 live 2
  - HSET h1 f 1 live a-value-that-is-long-enough-to-take-its-hash-out-of-the-compact-encoding
  - repeat: 2
    steps:
      - {cmd: DUMP h$i, save: payload}
      - HPEXPIRE h$i 100 FIELDS 1 f
      - {cmd: [RESTORE, h$i, 0, {saved: payload}, REPLACE], expect: OK}
  - advance: 1s
  - repeat: 2
    steps:
      - {cmd: HPTTL h$i FIELDS 2 f live, expect: [-1, -1]}

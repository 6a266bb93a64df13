name: A hash with volatile fields that is restored with a deadline in the past leaves nothing behind
tags: [restore, fields]
description: h0 is small and h1 is large.
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h0 f 1 live 2
  - HSET h1 f 1 live a-value-that-is-long-enough-to-take-its-hash-out-of-the-compact-encoding
  - repeat: 2
    steps:
      - HPEXPIRE h$i 100 FIELDS 1 f
      - {cmd: DUMP h$i, save: payload}
      - {cmd: [RESTORE, h$i, 1, {saved: payload}, REPLACE, ABSTTL], expect: OK}
  - {cmd: EXISTS h0 h1, expect: 0}
  - {advance: 1s, events: []}

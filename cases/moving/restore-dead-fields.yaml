name: A field that died after DUMP is dead in the restored hash
tags: [restore, fields]
description: h0 is small and h1 is large.
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h0 dead 1 live 2
  - HSET h1 dead 1 live a-value-that-is-long-enough-to-take-its-hash-out-of-the-compact-encoding
  - repeat: 2
    steps:
      - HPEXPIRE h$i 10 FIELDS 1 dead
      - {cmd: DUMP h$i, save: payload$i}
      - DEL h$i
  - advance: 11ms
  - repeat: 2
    steps:
      - {cmd: [RESTORE, h$i, 60000, {saved: payload$i}], expect: OK}
      - {cmd: HKEYS h$i, expect: [live]}
  - advance: 100ms
  - repeat: 2
    steps:
      - {cmd: HLEN h$i, expect: 1}
      - {cmd: PTTL h$i, expect: 59900}

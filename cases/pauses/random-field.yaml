name: During a pause HRANDFIELD reclaims no dead field
tags: [pause, fields]
description: h0 is small and h1 is large.
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h0 dead 1 live 2
  - HSET h1 dead 1 live a-value-that-is-long-enough-to-take-its-hash-out-of-the-compact-encoding
  - repeat: 2
    steps:
      - HPEXPIRE h$i 10 FIELDS 1 dead
  - CLIENT PAUSE 60000 WRITE
  - advance: 11ms
  - repeat: 2
    steps:
      - HRANDFIELD h$i 5
      - {cmd: HLEN h$i, expect: 2}

name: During a pause dead fields read as missing, and neither a read nor the cycle reclaims them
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
  - advance: 1s
  - repeat: 2
    steps:
      - {cmd: HGET h$i dead, expect: null}
      - {cmd: HEXISTS h$i dead, expect: 0}
      - {cmd: HMGET h$i dead, expect: [null]}
      - {cmd: HKEYS h$i, expect: [live]}
      - {cmd: HLEN h$i, expect: 2}
  - CLIENT UNPAUSE
  - advance: 100ms
  - repeat: 2
    steps:
      - {cmd: HLEN h$i, expect: 1}

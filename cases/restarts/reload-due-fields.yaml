name: A field in its last millisecond outlives DEBUG RELOAD
tags: [rdb, reload, fields, boundary]
description: h0 is small and h1 is large.
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h0 due 1 live 2
  - HSET h1 due 1 live a-value-that-is-long-enough-to-take-its-hash-out-of-the-compact-encoding
  - repeat: 2
    steps:
      - HPEXPIRE h$i 10 FIELDS 1 due
  - advance: 10ms
  - DEBUG RELOAD
  - repeat: 2
    steps:
      - {cmd: HGET h$i due, expect: 1}
  - advance: 1ms
  - repeat: 2
    steps:
      - {cmd: HGET h$i due, expect: null}

name: Keys and fields of another database still expire there after DEBUG RELOAD
tags: [rdb, reload, fields]
description: h0 is small and h1 is large.
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - SELECT 9
  - SET k v PX 100
  - HSET h0 dead 1 live 2
  - HSET h1 dead 1 live a-value-that-is-long-enough-to-take-its-hash-out-of-the-compact-encoding
  - repeat: 2
    steps:
      - HPEXPIRE h$i 100 FIELDS 1 dead
  - DEBUG RELOAD
  - {cmd: PTTL k, expect: 100}
  - advance: 1s
  - {cmd: DBSIZE, expect: 2}
  - repeat: 2
    steps:
      - {cmd: HLEN h$i, expect: 1}

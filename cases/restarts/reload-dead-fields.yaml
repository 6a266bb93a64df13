name: Fields that are dead at DEBUG RELOAD stay dead, and a hash with no other field goes
tags: [rdb, reload, fields]
description: h0 is small and h1 is large.
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h0 dead 1 live 2
  - HSET h1 dead 1 live a-value-that-is-long-enough-to-take-its-hash-out-of-the-compact-encoding
  - HSET all0 dead 1
  - HSET all1 dead a-value-that-is-long-enough-to-take-its-hash-out-of-the-compact-encoding
  - repeat: 2
    steps:
      - HPEXPIRE h$i 10 FIELDS 1 dead
      - HPEXPIRE all$i 10 FIELDS 1 dead
  - advance: 11ms
  - DEBUG RELOAD
  - repeat: 2
    steps:
      - {cmd: HKEYS h$i, expect: [live]}
      - {cmd: HGETALL all$i, expect: []}
  - advance: 100ms
  - repeat: 2
    steps:
      - {cmd: HLEN h$i, expect: 1}
  - {cmd: DBSIZE, expect: 2}

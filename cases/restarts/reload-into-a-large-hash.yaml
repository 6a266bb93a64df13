name: A small hash that is loaded under a lower threshold keeps the deadlines of its fields
tags: [rdb, reload, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h a 1 b 2 c 3
  - HPEXPIRE h 20002 FIELDS 1 a
  - HPEXPIRE h 10001 FIELDS 1 b
  - CONFIG SET hash-max-listpack-entries 2
  - DEBUG RELOAD
  - {cmd: HPTTL h FIELDS 3 a b c, expect: [20002, 10001, -1]}
  - DEBUG RELOAD
  - {cmd: HPTTL h FIELDS 3 a b c, expect: [20002, 10001, -1]}
  - advance: 11s
  - {cmd: HLEN h, expect: 2}

name: MOVE carries the fields' deadlines, and the background cycle follows
tags: [move]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 100 FIELDS 1 f
  - {cmd: MOVE h 1, expect: 1}
  - SELECT 1
  - {cmd: HPTTL h FIELDS 2 f g, expect: [100, -1]}
  - {advance: 200ms, events: [hexpired h 1]}

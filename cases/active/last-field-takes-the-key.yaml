name: The background cycle deletes a hash with its last field
tags: [tick, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 20 FIELDS 1 f
  - HPEXPIRE h 30 FIELDS 1 g
  - {advance: 100ms, events: [hexpired h, del h]}
  - {cmd: EXISTS h, expect: 0}

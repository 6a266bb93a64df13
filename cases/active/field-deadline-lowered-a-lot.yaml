name: A field whose deadline was lowered by four seconds is reclaimed on time
tags: [tick, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 4020 FIELDS 1 f
  - HPEXPIRE h 20 FIELDS 1 f
  - {advance: 100ms, events: [hexpired h]}
  - {cmd: HLEN h, expect: 1}

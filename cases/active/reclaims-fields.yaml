name: The background cycle reclaims a field that nobody touches
tags: [tick, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 20 FIELDS 1 f
  - {advance: 49ms, events: []}
  - {advance: 1ms, events: [hexpired h], propagates: [HDEL h f]}
  - {cmd: HLEN h, expect: 1}

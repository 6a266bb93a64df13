name: The background cycle comes back for each later field
tags: [tick, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2 k 3
  - HPEXPIRE h 20 FIELDS 1 f
  - HPEXPIRE h 220 FIELDS 1 g
  - {advance: 100ms, propagates: [HDEL h f]}
  - {advance: 100ms, propagates: []}
  - {advance: 100ms, propagates: [HDEL h g]}
  - {cmd: HLEN h, expect: 1}

name: HLEN counts a dead field until something reclaims it
tags: [hlen]
requires: [redis >= 7.4, valkey >= 9.0]
active_expiry: off
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - {cmd: HLEN h, expect: 2}
  - {cmd: HGETALL h, expect: [g, 2]}
  - {cmd: HLEN h, expect: 2}

name: On Redis, HGET reclaims the dead field that it finds
tags: [hget]
requires: [redis >= 7.4]
active_expiry: off
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - {cmd: HGET h f, expect: null, events: [hexpired h], propagates: [HDEL h f]}
  - {cmd: HLEN h, expect: 1}

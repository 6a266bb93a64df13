name: COPY does not bring a dead field back
tags: [copy]
requires: [redis >= 7.4, valkey >= 9.0]
active_expiry: off
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - {cmd: COPY h new, expect: 1}
  - {cmd: HGETALL new, expect: [g, 2]}
  - HLEN new

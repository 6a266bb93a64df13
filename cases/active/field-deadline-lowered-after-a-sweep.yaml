name: After a sweep, the next is booked for the next deadline
description: Redis does not move that booking for a deadline that is only a little earlier, so the first HLEN differs by release.
tags: [hexpire, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2 late 3 kept 4
  - HPEXPIRE h 100 FIELDS 1 f
  - HPEXPIRE h 3000 FIELDS 1 late
  - advance: 200ms
  - HPEXPIRE h 500 FIELDS 1 g
  - advance: 600ms
  - HLEN h
  - advance: 3s
  - {cmd: HLEN h, expect: 1}

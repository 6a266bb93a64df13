name: Whatever HSETEX or HGETEX does to one field, another still dies on time
tags: [hsetex, hgetex]
requires: [redis >= 8.0, valkey >= 9.0]
steps:
  - HSET h f 1 g 2 near 3 kept 4
  - HPEXPIRE h 60000 FIELDS 1 f
  - HPEXPIRE h 2 FIELDS 1 near
  - HSETEX h PXAT 1 FIELDS 2 f 5 g 6
  - advance: 3ms
  - {cmd: HEXISTS h near, expect: 0}
  - HSET h f 1 g 2 near 3 kept 4
  - HPEXPIRE h 60000 FIELDS 1 f
  - HPEXPIRE h 2 FIELDS 1 near
  - HSETEX h KEEPTTL FIELDS 1 f 5
  - advance: 3ms
  - {cmd: HEXISTS h near, expect: 0}
  - HSET h f 1 g 2 near 3 kept 4
  - HPEXPIRE h 60000 FIELDS 1 f
  - HPEXPIRE h 2 FIELDS 1 near
  - HSETEX h FXX PX 90000 FIELDS 1 f longer-than-before
  - advance: 3ms
  - {cmd: HEXISTS h near, expect: 0}
  - HSET h f 1 g 2 near 3 kept 4
  - HPEXPIRE h 60000 FIELDS 1 f
  - HPEXPIRE h 2 FIELDS 1 near
  - HSETEX h FNX PX 9 FIELDS 1 f 5
  - advance: 3ms
  - {cmd: HEXISTS h near, expect: 0}
  - HSET h f 1 g 2 near 3 kept 4
  - HPEXPIRE h 60000 FIELDS 1 f
  - HPEXPIRE h 2 FIELDS 1 near
  - HGETEX h PXAT 1 FIELDS 2 f g
  - advance: 3ms
  - {cmd: HEXISTS h near, expect: 0}
  - HSET h f 1 g 2 near 3 kept 4
  - HPEXPIRE h 60000 FIELDS 1 f
  - HPEXPIRE h 2 FIELDS 1 near
  - HGETEX h PERSIST FIELDS 1 f
  - advance: 3ms
  - {cmd: HEXISTS h near, expect: 0}

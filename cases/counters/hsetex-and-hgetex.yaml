name: HSETEX and HGETEX count the fields that they expire
tags: [info, fields, hsetex, hgetex]
requires: [redis >= 8.0, valkey >= 9.0]
active_expiry: off
steps:
  - HSETEX h PX 10 FIELDS 3 f 1 g 2 h 3
  - HSET h i 4 j 5 k 6
  - advance: 40ms
  - HSETEX h EX 100 FIELDS 1 f 1
  - {cmd: INFO stats, expect: {field: [expired_keys, 0]}}
  - HGETEX h PERSIST FIELDS 1 g
  - {cmd: INFO stats, expect: {field: [expired_keys, 0]}}
  - HGETEX h PXAT 1 FIELDS 1 i
  - {cmd: INFO stats, expect: {field: [expired_keys, 0]}}
  - HSETEX h PXAT 1 FIELDS 2 j 1 x 1
  - {cmd: INFO stats, expect: {field: [expired_keys, 0]}}

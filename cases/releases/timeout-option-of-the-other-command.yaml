name: HGETEX refuses KEEPTTL, and HSETEX refuses PERSIST
tags: [hgetex, hsetex, persist, errors]
requires: [redis >= 8.0, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - {cmd: HGETEX h KEEPTTL FIELDS 1 f, error: ERR}
  - {cmd: HSETEX h PERSIST FIELDS 1 f 5, error: ERR}
  - {cmd: HPTTL h FIELDS 1 f, expect: [60000]}

name: HSETEX and HGETEX send their timeout as a deadline
tags: [hsetex, hgetex, fields]
requires: [redis >= 8.0, valkey >= 9.0]
steps:
  - {cmd: HSETEX h EX 60 FIELDS 1 f 1, propagates: [HSETEX h PXAT 1700000060000 FIELDS 1 f 1]}
  - {cmd: HGETEX h EX 30 FIELDS 1 f, propagates: [HPEXPIREAT h 1700000030000 FIELDS 1 f]}
  - {cmd: HGETEX h PERSIST FIELDS 1 f, propagates: [HPERSIST h FIELDS 1 f]}

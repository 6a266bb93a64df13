name: HSETEX and HGETEX invalidate a hash when they change it
tags: [tracking, fields, hsetex, hgetex]
requires: [redis >= 8.0, valkey >= 9.0]
protocol: 3
steps:
  - {cmd: CLIENT TRACKING ON BCAST, client: cache}
  - HSETEX h EX 100 FIELDS 3 f 1 g 2 i 3
  - {cmd: PING, client: cache, pushes: [invalidate h]}
  - HGETEX h FIELDS 1 f
  - HSETEX h FNX EX 100 FIELDS 1 f 1
  - {cmd: PING, client: cache, pushes: []}
  - HGETEX h EX 200 FIELDS 1 f
  - {cmd: PING, client: cache, pushes: [invalidate h]}
  - HGETEX h PERSIST FIELDS 1 f
  - {cmd: PING, client: cache, pushes: [invalidate h]}
  - HGETEX h PXAT 1 FIELDS 1 f
  - {cmd: PING, client: cache, pushes: [invalidate h]}
  - HSETEX h PXAT 1 FIELDS 1 g 1
  - {cmd: PING, client: cache, pushes: [invalidate h]}

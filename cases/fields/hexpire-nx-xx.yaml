name: HEXPIRE NX acts only on fields without a timeout, and XX only on those with one
tags: [hexpire, nx, xx]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - {cmd: HEXPIRE h 30 XX FIELDS 2 f g, expect: [1, 0]}
  - {cmd: HPTTL h FIELDS 2 f g, expect: [30000, -1]}
  - {cmd: HEXPIRE h 90 NX FIELDS 2 f g, expect: [0, 1]}
  - {cmd: HPTTL h FIELDS 2 f g, expect: [30000, 90000]}

name: A condition that fails stops HEXPIRE from deleting the field
tags: [hexpire]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - {cmd: HEXPIRE h 0 NX FIELDS 1 f, expect: [0]}
  - {cmd: HEXPIRE h 0 GT FIELDS 1 f, expect: [0]}
  - {cmd: HEXPIRE h 0 XX FIELDS 1 g, expect: [0]}
  - {cmd: HPTTL h FIELDS 2 f g, expect: [60000, -1]}

name: HGETEX PERSIST reads a field and clears its timeout
tags: [hgetex, persist]
requires: [redis >= 8.0, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - {cmd: HGETEX h PERSIST FIELDS 2 f g, expect: [1, 2]}
  - {cmd: HPTTL h FIELDS 2 f g, expect: [-1, -1]}

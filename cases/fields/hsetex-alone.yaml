name: HSETEX without a timeout clears the field's
tags: [hsetex]
requires: [redis >= 8.0, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - {cmd: HSETEX h FIELDS 1 f 5, expect: 1}
  - {cmd: HPTTL h FIELDS 1 f, expect: [-1]}

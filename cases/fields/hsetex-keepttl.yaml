name: HSETEX KEEPTTL keeps each field's deadline
tags: [hsetex]
requires: [redis >= 8.0, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - advance: 10ms
  - {cmd: HSETEX h KEEPTTL FIELDS 2 f 5 g 6, expect: 1}
  - {cmd: HPTTL h FIELDS 2 f g, expect: [59990, -1]}
  - {cmd: HGET h f, expect: 5}

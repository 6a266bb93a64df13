name: Once a hash's earliest deadline has been put off, a new early one is swept on time
tags: [hexpire, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 2000 FIELDS 1 f
  - HPEXPIRE h 20000 FIELDS 1 f
  - HPEXPIRE h 1000 FIELDS 1 g
  - advance: 1100ms
  - {cmd: HLEN h, expect: 1}

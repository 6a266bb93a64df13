name: At exactly its deadline a field can still be saved by HPERSIST or HPEXPIRE
tags: [hpersist, hpexpire, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 20 FIELDS 2 f g
  - advance: 20ms
  - {cmd: HPERSIST h FIELDS 1 f, expect: [1]}
  - {cmd: HPEXPIRE h 1000 FIELDS 1 g, expect: [1]}
  - advance: 1ms
  - {cmd: HMGET h f g, expect: [1, 2]}

name: With the class h, changes of a field's timeout are announced, and the end of the hash is not
tags: [notifications, fields]
requires: [redis >= 7.4, valkey >= 9.0]
config: {notify-keyspace-events: Eh}
steps:
  - HSET h f 1 g 2 i 3 j 4
  - {cmd: HPEXPIRE h 10 FIELDS 4 f g i j, events: [hexpire h]}
  - {cmd: HPERSIST h FIELDS 1 f, events: [hpersist h]}
  - HPEXPIRE h 0 FIELDS 1 f
  - advance: 40ms
  - HGET h g
  - HMGET h i
  - advance: 1s
  - {cmd: EXISTS h, expect: 0}

name: EXPIRE and PERSIST on the key leave its fields' deadlines
tags: [expire, persist]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - {cmd: TTL h, expect: -1}
  - {cmd: EXPIRE h 30, expect: 1}
  - {cmd: HPTTL h FIELDS 2 f g, expect: [60000, -1]}
  - {cmd: PERSIST h, expect: 1}
  - {cmd: HPTTL h FIELDS 2 f g, expect: [60000, -1]}

name: HEXPIRE 0 on the last field deletes the key
tags: [hexpire]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1
  - PEXPIRE h 60000
  - {cmd: HEXPIRE h 0 FIELDS 1 f, expect: [2]}
  - {cmd: EXISTS h, expect: 0}
  - HSET h f 1
  - {cmd: PTTL h, expect: -1}

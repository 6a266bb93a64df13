name: HEXPIRE with a time that is already over deletes the field
tags: [hexpire]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - {cmd: HEXPIRE h 0 FIELDS 1 f, expect: [2]}
  - {cmd: HGETALL h, expect: [g, 2]}

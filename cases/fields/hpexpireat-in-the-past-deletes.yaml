name: HPEXPIREAT with a time that is already over deletes the field
tags: [hpexpireat]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - {cmd: HPEXPIREAT h 1 FIELDS 1 f, expect: [2]}
  - {cmd: HGETALL h, expect: [g, 2]}

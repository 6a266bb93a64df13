name: HGETALL returns all of the fields with one deadline, or none of them
tags: [hgetall]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2 lasting 3
  - HPEXPIRE h 100 FIELDS 2 f g
  - {cmd: HGETALL h, takes: 1s, expect: {one_of: [[f, 1, g, 2, lasting, 3], [lasting, 3]]}}

name: Field deadlines follow a jump as key deadlines do
tags: [jump, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HEXPIRE h 1000 FIELDS 1 f
  - jump: -1000s
  - {cmd: HPTTL h FIELDS 1 f, expect: [2000000]}
  - jump: 3000s
  - {cmd: HGETALL h, expect: [g, 2]}
  - jump: -2000s
  - {cmd: HGET h f, expect: 1}

name: In a large hash, HPEXPIRE 0 on a permanent field and one at its deadline leaves neither a millisecond later
tags: [hpexpire, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2 long xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
  - HPEXPIRE h 20 FIELDS 1 g
  - advance: 20ms
  - {cmd: HPEXPIRE h 0 FIELDS 2 f g, expect: [2, {one_of: [1, 2]}]}
  - advance: 1ms
  - {cmd: HMGET h f g, expect: [null, null]}

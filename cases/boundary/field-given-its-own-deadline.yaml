name: At exactly its deadline, a field of a large hash that HPEXPIREAT gives the same deadline is gone a millisecond later
tags: [hpexpireat, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 long xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
  - HPEXPIRE h 20 FIELDS 1 f
  - advance: 20ms
  - {cmd: HPEXPIREAT h 1700000000020 FIELDS 1 f, expect: [{one_of: [1, 2]}]}
  - advance: 1ms
  - {cmd: HGET h f, expect: null}

name: Every field's timeout in a transaction counts from the same instant
tags: [multi, hexpire, hpexpire, hpexpireat]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2 k 3
  - MULTI
  - HEXPIRE h 5 FIELDS 1 f
  - HPEXPIRE h 5000 FIELDS 1 g
  - HPEXPIREAT h 1700000000100 FIELDS 1 k
  - {cmd: EXEC, takes: 1s, expect: {one_of: [[[1], [1], [1]], [[1], [1], [2]]]}}
  - {cmd: HPTTL h FIELDS 2 f g, expect: {one_of: [[4000, 4000], [5000, 5000]]}}

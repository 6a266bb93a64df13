name: HPEXPIREAT GT and LT refuse an equal deadline and accept one a millisecond away
tags: [hpexpireat, gt, lt, boundary]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIREAT h 1700000060000 FIELDS 1 f
  - {cmd: HPEXPIREAT h 1700000060000 GT FIELDS 1 f, expect: [0]}
  - {cmd: HPEXPIREAT h 1700000060000 LT FIELDS 1 f, expect: [0]}
  - {cmd: HPEXPIREAT h 1700000060001 GT FIELDS 1 f, expect: [1]}
  - {cmd: HPEXPIREAT h 1700000060000 LT FIELDS 1 f, expect: [1]}

name: HPEXPIREAT GT only moves a deadline later and LT only earlier, and no timeout counts as the latest
tags: [hpexpireat, gt, lt]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - {cmd: HPEXPIREAT h 1700000030000 GT FIELDS 2 f g, expect: [0, 0]}
  - {cmd: HPEXPIREAT h 1700000090000 GT FIELDS 2 f g, expect: [1, 0]}
  - {cmd: HPTTL h FIELDS 2 f g, expect: [90000, -1]}
  - {cmd: HPEXPIREAT h 1700000120000 LT FIELDS 2 f g, expect: [0, 1]}
  - {cmd: HPEXPIREAT h 1700000060000 LT FIELDS 1 f, expect: [1]}
  - {cmd: HPTTL h FIELDS 2 f g, expect: [60000, 120000]}

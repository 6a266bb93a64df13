name: HPEXPIREAT with the present time deletes at once, and with the next millisecond does not
tags: [hpexpireat, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - {cmd: HPEXPIREAT h 1700000000000 FIELDS 1 f, expect: [2]}
  - {cmd: HPEXPIREAT h 1700000000001 FIELDS 1 g, expect: [1]}
  - {cmd: HPTTL h FIELDS 2 f g, expect: [-2, 1]}

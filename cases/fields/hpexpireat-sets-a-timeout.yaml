name: HPEXPIREAT sets the timeout of the fields that it names, and not the key's
tags: [hpexpireat]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - PEXPIRE h 90000
  - advance: 10ms
  - {cmd: HPEXPIREAT h 1700000060123 FIELDS 2 f missing, expect: [1, -2]}
  - {cmd: HPTTL h FIELDS 2 f g, expect: [60113, -1]}
  - {cmd: PTTL h, expect: 89990}

name: HEXPIREAT sets the timeout of the fields that it names, and not the key's
tags: [hexpireat]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - PEXPIRE h 90000
  - advance: 10ms
  - {cmd: HEXPIREAT h 1700000060 FIELDS 2 f missing, expect: [1, -2]}
  - {cmd: HPTTL h FIELDS 2 f g, expect: [59990, -1]}
  - {cmd: PTTL h, expect: 89990}

name: HPEXPIRE sets the timeout of the fields that it names, and not the key's
tags: [hpexpire]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - PEXPIRE h 90000
  - advance: 10ms
  - {cmd: HPEXPIRE h 60123 FIELDS 2 f missing, expect: [1, -2]}
  - {cmd: HPTTL h FIELDS 2 f g, expect: [60123, -1]}
  - {cmd: PTTL h, expect: 89990}

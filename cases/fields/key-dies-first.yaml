name: A hash that dies takes its longer-lived fields with it
tags: [pexpire]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - PEXPIRE h 10
  - advance: 40ms
  - {cmd: HPTTL h FIELDS 2 f g, expect: [-2, -2]}
  - {cmd: HINCRBY h f 1, expect: 1}
  - {cmd: HPTTL h FIELDS 1 f, expect: [-1]}

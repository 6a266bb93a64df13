name: HGETDEL takes the timeout with the field, and keeps the key's
tags: [hgetdel]
requires: [redis >= 8.0, valkey >= 9.1]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - PEXPIRE h 90000
  - {cmd: HGETDEL h FIELDS 1 f, expect: [1]}
  - {cmd: PTTL h, expect: 90000}
  - {cmd: HINCRBY h f 1, expect: 1}
  - {cmd: HPTTL h FIELDS 1 f, expect: [-1]}

name: HTTL, HPTTL, HEXPIRETIME and HPEXPIRETIME report each field and change nothing
tags: [httl, hpttl, hexpiretime, hpexpiretime]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIREAT h 1700000060000 FIELDS 1 f
  - PEXPIRE h 90000
  - {cmd: HTTL h FIELDS 3 f g x, expect: [60, -1, -2]}
  - {cmd: HEXPIRETIME h FIELDS 3 f g x, expect: [1700000060, -1, -2]}
  - {cmd: HPEXPIRETIME h FIELDS 3 f g x, expect: [1700000060000, -1, -2]}
  - {cmd: HPTTL h FIELDS 3 f g x, expect: [60000, -1, -2]}
  - {cmd: HPTTL h FIELDS 1 f, expect: [60000]}
  - {cmd: PTTL h, expect: 90000}

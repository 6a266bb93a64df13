name: HSET and HMSET clear the timeout of the fields that they write, and no other
tags: [hset, hmset]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2 k 3
  - HPEXPIRE h 60000 FIELDS 3 f g k
  - {cmd: HSET h f 1, expect: 0}
  - {cmd: HMSET h g 5, expect: OK}
  - {cmd: HPTTL h FIELDS 3 f g k, expect: [-1, -1, 60000]}

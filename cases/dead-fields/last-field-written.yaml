name: HINCRBY on the only field of a hash, when it is dead, counts from zero
description: >-
  Redis deletes the emptied key first, and its timeout with it. Valkey keeps the key's timeout.
tags: [hincrby]
requires: [redis >= 7.4, valkey >= 9.0]
active_expiry: off
steps:
  - HSET h f 1
  - HPEXPIRE h 10 FIELDS 1 f
  - PEXPIRE h 60000
  - advance: 40ms
  - {cmd: HINCRBY h f 5, expect: 5}
  - {cmd: HPTTL h FIELDS 1 f, expect: [-1]}
  - {cmd: PTTL h, expect: {one_of: [-1, 59960]}}

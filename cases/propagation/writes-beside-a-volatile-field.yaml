name: HINCRBY and HSETNX on other fields leave a volatile field's deadline
description: >-
  Valkey sends each as an HSET of its result.
tags: [hincrby, hsetnx, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - {cmd: HINCRBY h g 1, expect: 3}
  - {cmd: HSETNX h new 1, expect: 1}
  - {cmd: HPTTL h FIELDS 2 f g, expect: [60000, -1], propagates: []}

name: COPY of a hash whose only field is dead gives a copy with nothing to read
description: >-
  Redis copies the dead field. Valkey stores an empty hash.
tags: [copy]
requires: [redis >= 7.4, valkey >= 9.0]
active_expiry: off
steps:
  - HSET h f 1
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - COPY h new
  - DBSIZE
  - HLEN new
  - {cmd: HGETALL new, expect: []}

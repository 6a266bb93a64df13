name: HSETEX with two lists of fields leaves another field's deadline, whether or not it is refused
description: >-
  Early releases of Redis 8.6 set the last list.
tags: [hsetex, fields]
requires: [redis >= 8.0, valkey >= 9.0]
errors: allowed
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - HSETEX h FIELDS 1 a 1 FIELDS 1 b 2
  - {cmd: HPTTL h FIELDS 1 f, expect: [60000]}

name: A payload with tied, distant and missing deadlines of fields passes the deep check of RESTORE
tags: [restore, fields]
requires: [redis >= 7.4, valkey >= 9.0 < 9.1.2]
steps:
  - HSET h a 1 b 2 c 3 permanent1 4 permanent2 5
  - HPEXPIRE h 10000 FIELDS 2 a b
  - HPEXPIRE h 6300000000000 FIELDS 1 c
  - {cmd: DUMP h, save: payload}
  - CONFIG SET sanitize-dump-payload yes
  - {cmd: [RESTORE, copy, 0, {saved: payload}], expect: OK}
  - {cmd: HPTTL copy FIELDS 4 a b c permanent1, expect: [10000, 10000, 6300000000000, -1]}

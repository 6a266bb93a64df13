name: HPERSIST on a string keeps its timeout
description: >-
  Valkey 9.0 puts the error inside an array.
tags: [hpersist, defect]
requires: [redis >= 7.4, valkey >= 9.0]
errors: allowed
steps:
  - SET k v PX 60000
  - HPERSIST k FIELDS 1 f
  - {cmd: PTTL k, expect: 60000}

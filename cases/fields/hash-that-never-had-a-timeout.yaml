name: In a hash that never had a timeout, a field has none and a missing field is missing
tags: [httl, hpersist, hexpire]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1
  - {cmd: HPTTL h FIELDS 2 f missing, expect: [-1, -2]}
  - {cmd: HPERSIST h FIELDS 2 f missing, expect: [-1, -2]}
  - {cmd: HPEXPIRE h 100 XX FIELDS 2 f missing, expect: [0, -2]}
  - {cmd: HPEXPIRE h 100 GT FIELDS 2 f missing, expect: [0, -2]}

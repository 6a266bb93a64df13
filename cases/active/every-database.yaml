name: The background cycle visits every database
tags: [tick]
steps:
  - SET a v PX 20
  - SELECT 9
  - SET b v PX 20
  - {advance: 100ms, events: [expired a, expired b 9]}
  - {cmd: DBSIZE, expect: 0}

name: HSETEX KEEPTTL over a dead field succeeds
description: >-
  Redis keeps the past deadline, so the new value is dead at once. Valkey stores it without a
  timeout.
tags: [hsetex, defect]
requires: [redis >= 8.0, valkey >= 9.0]
active_expiry: off
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - {cmd: HSETEX h KEEPTTL FIELDS 1 f 5, expect: 1}
  - HGET h f
  - {cmd: HGET h g, expect: 2}

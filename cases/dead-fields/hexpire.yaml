name: HEXPIRE on a dead field leaves the others
description: >-
  Redis 7.4 to 8.8 bring the dead value back. Valkey answers -2.
tags: [hexpire, defect]
requires: [redis >= 7.4, valkey >= 9.0]
active_expiry: off
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - HEXPIRE h 60 FIELDS 1 f
  - HGET h f
  - {cmd: HGET h g, expect: 2}
  - {cmd: HPTTL h FIELDS 1 g, expect: [-1]}

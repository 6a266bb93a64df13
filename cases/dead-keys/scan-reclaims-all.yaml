name: SCAN with a large COUNT reclaims every dead key in one call
description: >-
  Early releases of Redis 7.0 send the deletions as one transaction.
tags: [scan]
active_expiry: off
steps:
  - repeat: 30
    steps:
      - SET k$i v PX 10
  - advance: 40ms
  - {cmd: SCAN 0 COUNT 1000, expect: [0, []]}
  - {cmd: DBSIZE, expect: 0}

name: RESTORE with a timeout that overflows leaves nothing after the next tick
description: >-
  Every release answers OK, and Redis 7.2 and 7.4 store a key whose deadline has wrapped round.
  A corrected server refuses the timeout.
tags: [restore, overflow, defect]
errors: allowed
steps:
  - SET src v PX 90000
  - {cmd: DUMP src, save: payload}
  - {cmd: [RESTORE, k, 9223372036854775806, {saved: payload}]}
  - DBSIZE
  - advance: 100ms
  - {cmd: EXISTS src, expect: 1}
  - {cmd: EXISTS k, expect: 0}

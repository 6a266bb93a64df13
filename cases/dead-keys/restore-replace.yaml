name: RESTORE REPLACE over a dead key stores the new value and timeout
description: >-
  Only Redis 8.6 and later announce that the old key expired.
tags: [restore]
steps:
  - SET src v PX 90000
  - {cmd: DUMP src, save: payload}
  - SET k old PX 10
  - advance: 40ms
  - {cmd: [RESTORE, k, 60000, {saved: payload}, REPLACE], expect: OK}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: GET k, expect: v}

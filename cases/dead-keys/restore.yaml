name: RESTORE over a dead key needs no REPLACE
tags: [restore]
steps:
  - SET src new
  - {cmd: DUMP src, save: payload}
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: [RESTORE, k, 0, {saved: payload}], expect: OK}
  - {cmd: PTTL k, expect: -1}
  - {cmd: GET k, expect: new}

name: RESTORE ABSTTL with the present time stores nothing
tags: [restore]
steps:
  - SET src v PX 90000
  - {cmd: DUMP src, save: payload}
  - {cmd: [RESTORE, a, 1700000000000, {saved: payload}, ABSTTL], expect: OK}
  - {cmd: EXISTS a, expect: 0}
  - {cmd: [RESTORE, b, 1700000000001, {saved: payload}, ABSTTL], expect: OK}
  - {cmd: PTTL b, expect: 1}

name: RESTORE ABSTTL takes a deadline in Unix milliseconds
tags: [restore]
steps:
  - SET src v PX 90000
  - {cmd: DUMP src, save: payload}
  - advance: 10ms
  - {cmd: [RESTORE, k, 1700000060123, {saved: payload}, ABSTTL], expect: OK}
  - {cmd: PTTL k, expect: 60113}

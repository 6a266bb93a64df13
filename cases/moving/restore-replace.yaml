name: RESTORE REPLACE discards the old key's timeout
tags: [restore]
steps:
  - SET src v PX 90000
  - {cmd: DUMP src, save: payload}
  - SET k old PX 30000
  - {cmd: [RESTORE, k, 60000, {saved: payload}, REPLACE], expect: OK}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: [RESTORE, k, 0, {saved: payload}, REPLACE], expect: OK}
  - {cmd: PTTL k, expect: -1}

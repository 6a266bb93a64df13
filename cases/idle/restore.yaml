name: RESTORE takes an idle time beside its timeout
tags: [object, restore]
steps:
  - SET a v
  - {cmd: DUMP a, save: payload}
  - advance: 5s
  - cmd: [RESTORE, b, 60000, {saved: payload}, IDLETIME, 1000]
  - cmd: [RESTORE, a, 0, {saved: payload}, REPLACE]
  - advance: 2s
  - {cmd: OBJECT IDLETIME b, expect: 1002}
  - {cmd: OBJECT IDLETIME a, expect: 2}
  - {cmd: PTTL b, expect: 58000}

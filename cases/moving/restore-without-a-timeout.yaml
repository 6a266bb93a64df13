name: DUMP leaves the timeout out, so RESTORE with 0 makes a permanent key
tags: [dump, restore]
steps:
  - SET src v PX 90000
  - {cmd: DUMP src, save: payload}
  - {cmd: [RESTORE, a, 0, {saved: payload}], expect: OK}
  - {cmd: PTTL a, expect: -1}
  - {cmd: [RESTORE, b, 0, {saved: payload}, ABSTTL], expect: OK}
  - {cmd: PTTL b, expect: -1}

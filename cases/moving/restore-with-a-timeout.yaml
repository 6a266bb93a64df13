name: RESTORE counts its timeout in milliseconds from now
tags: [restore]
steps:
  - SET src v PX 90000
  - {cmd: DUMP src, save: payload}
  - advance: 10ms
  - {cmd: [RESTORE, k, 60123, {saved: payload}], expect: OK}
  - {cmd: PTTL k, expect: 60123}
  - {cmd: GET k, expect: v}

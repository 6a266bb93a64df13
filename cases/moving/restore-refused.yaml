name: RESTORE that is refused keeps the timeout
tags: [restore]
steps:
  - SET src v PX 90000
  - {cmd: DUMP src, save: payload}
  - SET k old PX 30000
  - {cmd: [RESTORE, k, 60000, {saved: payload}], error: BUSYKEY}
  - {cmd: [RESTORE, k, -1, {saved: payload}, REPLACE], error: ERR Invalid TTL value}
  - {cmd: PTTL k, expect: 30000}

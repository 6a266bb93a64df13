name: RESTORE ABSTTL with a past deadline stores nothing, and with REPLACE deletes
tags: [restore]
steps:
  - SET src v PX 90000
  - {cmd: DUMP src, save: payload}
  - {cmd: [RESTORE, a, 1, {saved: payload}, ABSTTL], expect: OK}
  - SET b old
  - {cmd: [RESTORE, b, 1, {saved: payload}, ABSTTL, REPLACE], expect: OK}
  - {cmd: EXISTS a b, expect: 0}

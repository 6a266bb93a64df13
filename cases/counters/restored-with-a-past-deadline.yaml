name: Whether a key that is restored with a deadline in the past counts as expired differs by release
tags: [info, restore]
steps:
  - SET source v
  - {cmd: DUMP source, save: payload}
  - {cmd: [RESTORE, a, 1, {saved: payload}, ABSTTL], expect: OK}
  - {cmd: EXISTS a, expect: 0}
  - INFO stats

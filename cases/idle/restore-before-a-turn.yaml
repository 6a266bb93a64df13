name: RESTORE keeps its timeout with an idle time from before the last turn of the LRU clock
tags: [object, restore]
steps:
  - SET a v
  - {cmd: DUMP a, save: payload}
  - {cmd: [RESTORE, b, 60000, {saved: payload}, IDLETIME, 9000000], expect: OK}
  - OBJECT IDLETIME b
  - {cmd: PTTL b, expect: 60000}

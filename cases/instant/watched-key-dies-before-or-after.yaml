name: A watched key that dies during EXEC aborts it, or lives through it
tags: [multi, watch]
steps:
  - SET k v PX 100
  - WATCH k
  - MULTI
  - GET k
  - {cmd: EXEC, takes: 1s, expect: {one_of: [[v], null]}}

name: WATCH counts a timeout changed by PERSIST as a change
tags: [watch, persist]
steps:
  - SET k v PX 60000
  - WATCH k
  - {cmd: PERSIST k, client: other, expect: 1}
  - MULTI
  - GET k
  - {cmd: EXEC, expect: null}

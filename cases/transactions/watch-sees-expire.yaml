name: WATCH counts a timeout changed by EXPIRE as a change
tags: [watch, expire]
steps:
  - SET k v PX 60000
  - WATCH k
  - {cmd: EXPIRE k 30, client: other, expect: 1}
  - MULTI
  - GET k
  - {cmd: EXEC, expect: null}

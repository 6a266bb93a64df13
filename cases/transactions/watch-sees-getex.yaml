name: WATCH counts a timeout changed by GETEX as a change
tags: [watch, getex]
steps:
  - SET k v PX 60000
  - WATCH k
  - {cmd: GETEX k EX 30, client: other, expect: v}
  - MULTI
  - GET k
  - {cmd: EXEC, expect: null}

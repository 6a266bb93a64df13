name: Writing a key that was dead before WATCH is a change
tags: [watch]
steps:
  - SET k v PX 10
  - advance: 40ms
  - WATCH k
  - {cmd: SET k new, client: other}
  - MULTI
  - GET k
  - {cmd: EXEC, expect: null}

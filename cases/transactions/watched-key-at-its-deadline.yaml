name: EXEC runs at exactly the deadline of a key under WATCH
tags: [exec, watch, boundary]
steps:
  - SET k v PX 20
  - WATCH k
  - advance: 20ms
  - MULTI
  - GET k
  - {cmd: EXEC, expect: [v]}

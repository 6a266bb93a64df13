name: Time passing is no change to a key under WATCH
tags: [watch]
steps:
  - SET k v PX 60000
  - WATCH k
  - advance: 100ms
  - MULTI
  - GET k
  - {cmd: EXEC, expect: [v]}
  - {cmd: PTTL k, expect: 59900}

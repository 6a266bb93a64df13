name: EXEC aborts when a key died after WATCH, though nothing has reclaimed it
tags: [exec, watch]
active_expiry: off
steps:
  - SET k v PX 400
  - WATCH k
  - advance: 600ms
  - MULTI
  - SET other v
  - {cmd: EXEC, expect: null}

name: EXEC aborts when a key expired after WATCH
tags: [exec, watch]
steps:
  - SET k v PX 400
  - WATCH k
  - advance: 600ms
  - MULTI
  - SET other v
  - {cmd: EXEC, expect: null}
  - {cmd: EXISTS other, expect: 0}

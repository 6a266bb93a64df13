name: SETEX over a dead key stores the new value and timeout
tags: [setex]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: SETEX k 60 new, expect: OK}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: GET k, expect: new}

name: SET KEEPTTL changes the value and keeps the deadline
tags: [set]
steps:
  - SET k v PX 60000
  - advance: 10ms
  - {cmd: SET k w KEEPTTL, expect: OK}
  - {cmd: PTTL k, expect: 59990}
  - {cmd: GET k, expect: w}

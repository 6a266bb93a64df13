name: DBSIZE counts a dead key until something reclaims it
tags: [dbsize]
active_expiry: off
steps:
  - SET k v PX 10
  - advance: 1s
  - {cmd: DBSIZE, expect: 1}
  - {cmd: GET k, expect: null}
  - {cmd: DBSIZE, expect: 0}

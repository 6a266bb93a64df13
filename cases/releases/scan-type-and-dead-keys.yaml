name: SCAN TYPE may leave a dead key of another type unreclaimed
tags: [scan, type]
active_expiry: off
steps:
  - SET k v PX 10
  - advance: 40ms
  - {cmd: SCAN 0 TYPE list, expect: [0, []]}
  - {cmd: DBSIZE, expect: {between: [0, 1]}}

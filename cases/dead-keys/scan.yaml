name: SCAN hides a dead key and reclaims it
tags: [scan]
active_expiry: off
steps:
  - SET k v PX 10
  - SET live v
  - advance: 1s
  - {cmd: SCAN 0 COUNT 100, expect: [0, [live]], events: [expired k]}
  - {cmd: DBSIZE, expect: 1}

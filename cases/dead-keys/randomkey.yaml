name: RANDOMKEY never returns a dead key, and reclaims those that it draws
tags: [randomkey]
active_expiry: off
steps:
  - SET k v PX 10
  - advance: 1s
  - {cmd: RANDOMKEY, expect: null, events: [expired k]}
  - {cmd: DBSIZE, expect: 0}

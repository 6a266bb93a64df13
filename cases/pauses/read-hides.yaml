name: During a pause a dead key reads as missing, and only a read after the pause reclaims it
tags: [pause]
active_expiry: off
steps:
  - SET k v PX 10
  - CLIENT PAUSE 60000 WRITE
  - advance: 10ms
  - {cmd: GET k, expect: v}
  - advance: 1ms
  - {cmd: GET k, expect: null}
  - {cmd: PTTL k, expect: -2}
  - {cmd: EXISTS k, expect: 0}
  - {cmd: KEYS *, expect: []}
  - {cmd: SCAN 0, expect: [0, []]}
  - {cmd: DBSIZE, expect: 1}
  - CLIENT UNPAUSE
  - {cmd: GET k, expect: null, events: [expired k]}
  - {cmd: DBSIZE, expect: 0}

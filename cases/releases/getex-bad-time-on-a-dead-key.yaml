name: GETEX with a bad time does not bring a dead key back
description: >-
  Valkey 9.1 refuses the time. The other releases find the key missing first.
tags: [getex]
errors: allowed
active_expiry: off
steps:
  - SET k v PX 10
  - advance: 40ms
  - GETEX k EX 0
  - {cmd: EXISTS k, expect: 0}

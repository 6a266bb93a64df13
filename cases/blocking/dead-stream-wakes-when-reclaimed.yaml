name: A consumer waits on a dead stream until an access reclaims it
tags: [xreadgroup]
requires: [redis >= 7.0, valkey]
active_expiry: off
steps:
  - XGROUP CREATE k g $ MKSTREAM
  - PEXPIRE k 10
  - {cmd: XREADGROUP GROUP g c BLOCK 100 STREAMS k >, client: early, expect: null}
  - {cmd: XREADGROUP GROUP g c BLOCK 0 STREAMS k >, client: late, expect: {one_of: [{error: NOGROUP}, {error: UNBLOCKED}]}}
  - advance: 1s
  - {cmd: EXISTS k, expect: 0}

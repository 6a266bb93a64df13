name: Reclaiming a key that was dead before WATCH is no change
tags: [watch]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v PX 10
  - advance: 40ms
  - WATCH k
  - {cmd: GET k, client: other, expect: null}
  - MULTI
  - GET k
  - {cmd: EXEC, expect: [null]}

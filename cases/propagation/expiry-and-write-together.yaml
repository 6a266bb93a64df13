name: INCR of a dead key is sent with its deletion in one transaction
tags: [incr]
requires: [redis >= 7.0]
steps:
  - SET k 5 PX 10
  - advance: 40ms
  - {cmd: INCR k, expect: 1, propagates: [MULTI, DEL k, INCR k, EXEC]}

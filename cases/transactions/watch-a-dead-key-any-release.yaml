name: A key that was dead before WATCH is gone after EXEC, whether or not that ran
description: >-
  Redis 6.2 aborts the transaction, though nothing changed.
tags: [watch, exec]
active_expiry: off
steps:
  - SET k v PX 10
  - advance: 40ms
  - WATCH k
  - MULTI
  - GET k
  - EXEC
  - {cmd: GET k, expect: null}

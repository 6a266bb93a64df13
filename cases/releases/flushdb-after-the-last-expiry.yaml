name: FLUSHDB succeeds in a database that expiry has emptied
description: >-
  The oldest releases do not propagate it.
tags: [flushdb]
steps:
  - SET k v PX 20
  - advance: 100ms
  - {cmd: FLUSHDB, expect: OK}
  - {cmd: DBSIZE, expect: 0}

name: MSETEX that names a key twice with a past deadline leaves nothing to read
description: >-
  A deletion is propagated first, so replicas skip the command. DBSIZE keeps this case off servers
  that are not disposable.
tags: [msetex, defect]
requires: [redis >= 8.4, valkey >= 9.1]
steps:
  - {cmd: SET k old, propagates: [SET k old]}
  - {cmd: MSETEX 2 k 1 k 2 XX PXAT 1, expect: 1}
  - {cmd: GET k, expect: null}
  - {cmd: DBSIZE, expect: 0}

name: MSETEX takes the last of two timeouts of one kind
description: >-
  It is propagated in a form that replicas refuse. DBSIZE keeps this case off servers that are not
  disposable.
tags: [msetex, defect]
requires: [redis >= 8.4, valkey >= 9.1]
steps:
  - {cmd: MSETEX 1 k v EX 30 EX 60, expect: 1}
  - {cmd: PTTL k, expect: 60000, propagates: []}
  - {cmd: DBSIZE, expect: 1}

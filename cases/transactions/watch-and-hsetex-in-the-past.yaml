name: HSETEX with a past deadline leaves no key, whether or not WATCH counts it as a change
description: >-
  Redis aborts the transaction, and Valkey runs it.
tags: [hsetex, watch, fields]
requires: [redis >= 8.0, valkey >= 9.0]
steps:
  - WATCH h
  - {cmd: HSETEX h EXAT 1 FIELDS 1 f v, client: other, expect: 1}
  - MULTI
  - EXISTS h
  - {cmd: EXEC, expect: {one_of: [null, [0]]}}
  - {cmd: EXISTS h, expect: 0}

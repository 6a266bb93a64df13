name: INCREX that a bound stops leaves the timeout too
tags: [increx]
requires: [redis >= 8.8]
steps:
  - SET k 5 PX 60000
  - {cmd: INCREX k UBOUND 5 EX 30, expect: [5, 0]}
  - {cmd: INCREX k BYINT -1 LBOUND 5 PERSIST, expect: [5, 0]}
  - {cmd: PTTL k, expect: 60000}

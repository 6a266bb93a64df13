name: INCREX SATURATE stops at the bound and still sets the timeout
tags: [increx]
requires: [redis >= 8.8]
steps:
  - SET k 5 PX 60000
  - {cmd: INCREX k BYINT 10 UBOUND 8 SATURATE EX 30, expect: [8, 3]}
  - {cmd: PTTL k, expect: 30000}

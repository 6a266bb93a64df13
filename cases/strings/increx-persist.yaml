name: INCREX PERSIST increments and clears the timeout
tags: [increx, persist]
requires: [redis >= 8.8]
steps:
  - SET k 5 PX 60000
  - {cmd: INCREX k PERSIST, expect: [6, 1]}
  - {cmd: PTTL k, expect: -1}

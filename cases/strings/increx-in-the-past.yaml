name: INCREX with a deadline in the past answers with the sum and deletes the key
tags: [increx]
requires: [redis >= 8.8]
steps:
  - SET k 5
  - {cmd: INCREX k PXAT 1, expect: [6, 1]}
  - {cmd: EXISTS k, expect: 0}

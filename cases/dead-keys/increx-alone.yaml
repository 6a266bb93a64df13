name: INCREX without a timeout over a dead key counts from zero, with no timeout
tags: [increx]
requires: [redis >= 8.8]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: INCREX k, expect: [1, 1]}
  - {cmd: PTTL k, expect: -1}

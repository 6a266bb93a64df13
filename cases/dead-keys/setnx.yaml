name: SETNX over a dead key starts afresh, with no timeout
tags: [setnx]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: SETNX k new, expect: 1}
  - {cmd: PTTL k, expect: -1}
  - {cmd: GET k, expect: new}

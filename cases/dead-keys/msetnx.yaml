name: MSETNX over a dead key starts afresh, with no timeout
tags: [msetnx]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: MSETNX k new, expect: 1}
  - {cmd: PTTL k, expect: -1}
  - {cmd: GET k, expect: new}

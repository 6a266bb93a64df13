name: DECRBY over a dead key starts afresh, with no timeout
tags: [decrby]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: DECRBY k 5, expect: -5}
  - {cmd: PTTL k, expect: -1}
  - {cmd: GET k, expect: -5}

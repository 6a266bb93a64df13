name: MSET over a dead key starts afresh, with no timeout
tags: [mset]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: MSET k new, expect: OK}
  - {cmd: PTTL k, expect: -1}
  - {cmd: GET k, expect: new}

name: INCR over a dead key starts afresh, with no timeout
tags: [incr]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: INCR k, expect: 1}
  - {cmd: PTTL k, expect: -1}
  - {cmd: GET k, expect: 1}

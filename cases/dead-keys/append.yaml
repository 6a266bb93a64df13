name: APPEND over a dead key starts afresh, with no timeout
tags: [append]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: APPEND k x, expect: 1}
  - {cmd: PTTL k, expect: -1}
  - {cmd: GET k, expect: x}

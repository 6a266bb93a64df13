name: SETRANGE over a dead key starts afresh, with no timeout
tags: [setrange]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: SETRANGE k 0 x, expect: 1}
  - {cmd: PTTL k, expect: -1}
  - {cmd: GET k, expect: x}

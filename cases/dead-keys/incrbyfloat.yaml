name: INCRBYFLOAT over a dead key starts afresh, with no timeout
tags: [incrbyfloat]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: INCRBYFLOAT k 0.5, expect: 0.5}
  - {cmd: PTTL k, expect: -1}
  - {cmd: GET k, expect: 0.5}

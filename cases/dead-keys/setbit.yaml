name: SETBIT over a dead key starts afresh, with no timeout
tags: [setbit]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: SETBIT k 2 1, expect: 0}
  - {cmd: PTTL k, expect: -1}
  - {cmd: STRLEN k, expect: 1}

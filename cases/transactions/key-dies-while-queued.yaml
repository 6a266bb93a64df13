name: A key that dies between MULTI and EXEC is missing to the queued commands
tags: [multi, exec]
steps:
  - SET k 5 PX 200
  - MULTI
  - GET k
  - INCR k
  - advance: 300ms
  - {cmd: EXEC, expect: [null, 1]}
  - {cmd: PTTL k, expect: -1}

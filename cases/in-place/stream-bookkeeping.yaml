name: XCFGSET, XIDMPRECORD and XNACK keep a stream's deadline
tags: [xcfgset, xidmprecord, xnack, stream]
requires: [redis >= 8.8]
steps:
  - XADD k 1-1 f v
  - PEXPIRE k 60000
  - XGROUP CREATE k g 0
  - XREADGROUP GROUP g a STREAMS k >
  - {cmd: XCFGSET k IDMP-MAXSIZE 10, expect: OK}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: XIDMPRECORD k producer message 1-1, expect: OK}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: XNACK k g FAIL IDS 1 1-1, expect: 1}
  - {cmd: PTTL k, expect: 60000}

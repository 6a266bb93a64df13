name: PTTL finds a dead key missing
tags: [pttl]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: PTTL k, expect: -2}

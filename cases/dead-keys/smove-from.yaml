name: SMOVE from a dead key moves nothing
tags: [smove]
steps:
  - SADD src a b c
  - PEXPIRE src 10
  - advance: 40ms
  - {cmd: SMOVE src dst a, expect: 0}
  - {cmd: EXISTS dst, expect: 0}

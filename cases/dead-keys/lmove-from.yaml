name: LMOVE from a dead key moves nothing
tags: [lmove]
steps:
  - RPUSH src a b c
  - PEXPIRE src 10
  - advance: 40ms
  - {cmd: LMOVE src dst LEFT RIGHT, expect: null}
  - {cmd: EXISTS dst, expect: 0}

name: RPOPLPUSH from a dead key moves nothing
tags: [rpoplpush]
steps:
  - RPUSH src a b c
  - PEXPIRE src 10
  - advance: 40ms
  - {cmd: RPOPLPUSH src dst, expect: null}
  - {cmd: EXISTS dst, expect: 0}

name: RPOPLPUSH to a dead key starts it afresh, with no timeout
tags: [rpoplpush]
steps:
  - RPUSH src a b c
  - RPUSH dst a b c
  - PEXPIRE dst 10
  - advance: 40ms
  - {cmd: RPOPLPUSH src dst, expect: c}
  - {cmd: LLEN dst, expect: 1}
  - {cmd: PTTL dst, expect: -1}

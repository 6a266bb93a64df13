name: LMOVE to a dead key starts it afresh, with no timeout
tags: [lmove]
steps:
  - RPUSH src a b c
  - RPUSH dst a b c
  - PEXPIRE dst 10
  - advance: 40ms
  - {cmd: LMOVE src dst LEFT RIGHT, expect: a}
  - {cmd: LLEN dst, expect: 1}
  - {cmd: PTTL dst, expect: -1}

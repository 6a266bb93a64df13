name: SMOVE to a dead key starts it afresh, with no timeout
tags: [smove]
steps:
  - SADD src a b c
  - SADD dst a b c
  - PEXPIRE dst 10
  - advance: 40ms
  - {cmd: SMOVE src dst a, expect: 1}
  - {cmd: SCARD dst, expect: 1}
  - {cmd: PTTL dst, expect: -1}

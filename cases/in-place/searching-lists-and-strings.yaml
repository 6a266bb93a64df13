name: LPOS, SUBSTR and BITOP move no deadline of a source
tags: [lpos, substr, bitop, reads]
errors: allowed
steps:
  - RPUSH k a b a c a
  - PEXPIRE k 60000
  - SET j abc PX 50000
  - {cmd: LPOS k a RANK -1, expect: 4}
  - {cmd: LPOS k a COUNT 0 MAXLEN 3, expect: [0, 2]}
  - {cmd: LPOS k a RANK 0, error: ERR}
  - {cmd: SUBSTR j 1 -1, expect: bc}
  - BITOP DIFF d j missing
  - {cmd: PTTL k, expect: 60000}
  - {cmd: PTTL j, expect: 50000}

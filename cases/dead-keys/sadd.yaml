name: SADD on a dead set starts afresh, with no timeout
tags: [sadd]
steps:
  - SADD k a b c
  - PEXPIRE k 10
  - advance: 40ms
  - {cmd: SADD k a, expect: 1}
  - {cmd: PTTL k, expect: -1}
  - {cmd: SMEMBERS k, expect: [a]}

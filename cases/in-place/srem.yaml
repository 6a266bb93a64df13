name: SREM keeps the set's deadline
tags: [srem]
steps:
  - SADD k a b c
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: SREM k a, expect: 1}
  - {cmd: PTTL k, expect: 59990}

name: SADD keeps the set's deadline
tags: [sadd]
steps:
  - SADD k a b c
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: SADD k x, expect: 1}
  - {cmd: PTTL k, expect: 59990}

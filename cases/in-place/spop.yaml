name: SPOP keeps the set's deadline
tags: [spop]
steps:
  - SADD k a b c
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: SPOP k, expect: {one_of: [a, b, c]}}
  - {cmd: PTTL k, expect: 59990}

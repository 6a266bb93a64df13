name: Reading a set does not move its deadline
tags: [reads]
steps:
  - SADD k a b c
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: SCARD k, expect: 3}
  - {cmd: SMEMBERS k, expect: [a, b, c]}
  - {cmd: SISMEMBER k a, expect: 1}
  - {cmd: SUNION k, expect: [a, b, c]}
  - {cmd: SINTER k, expect: [a, b, c]}
  - {cmd: SDIFF k, expect: [a, b, c]}
  - {cmd: PTTL k, expect: 59990}

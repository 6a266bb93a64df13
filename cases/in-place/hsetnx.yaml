name: HSETNX keeps the hash's deadline
tags: [hsetnx]
steps:
  - HSET k f 1 g 2
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: HSETNX k n 5, expect: 1}
  - {cmd: PTTL k, expect: 59990}

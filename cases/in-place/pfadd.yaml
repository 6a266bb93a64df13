name: PFADD keeps the HyperLogLog's deadline
tags: [pfadd]
steps:
  - PFADD k a b
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: PFADD k c, expect: 1}
  - {cmd: PFCOUNT k, expect: 3}
  - {cmd: PTTL k, expect: 59990}

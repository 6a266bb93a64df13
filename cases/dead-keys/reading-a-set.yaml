name: Every read of a dead set finds it missing
tags: [reads]
steps:
  - repeat: 6
    steps:
      - SADD k$i a b c
      - PEXPIRE k$i 10
  - advance: 40ms
  - {cmd: SCARD k0, expect: 0}
  - {cmd: SMEMBERS k1, expect: []}
  - {cmd: SISMEMBER k2 a, expect: 0}
  - {cmd: SUNION k3, expect: []}
  - {cmd: SINTER k4, expect: []}
  - {cmd: SDIFF k5, expect: []}

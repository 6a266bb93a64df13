name: XADD, PFADD, GEOADD and BITFIELD on a dead key start afresh, with no timeout
tags: [xadd, pfadd, geoadd, bitfield]
steps:
  - XADD k0 1-1 f v
  - PEXPIRE k0 10
  - PFADD k1 a b
  - PEXPIRE k1 10
  - GEOADD k2 2.35 48.85 paris 4.83 45.76 lyon
  - PEXPIRE k2 10
  - SET k3 10 PX 10
  - advance: 40ms
  - {cmd: XADD k0 1-1 f v, expect: 1-1}
  - {cmd: PFADD k1 a, expect: 1}
  - {cmd: GEOADD k2 2.35 48.85 paris, expect: 1}
  - {cmd: BITFIELD k3 INCRBY u8 0 1, expect: [1]}
  - repeat: 4
    steps:
      - {cmd: PTTL k$i, expect: -1}

name: A dead bitmap has no bits, and a write starts a new one with no timeout
tags: [bitcount, bitpos, bitfield, bitfield_ro]
steps:
  - {repeat: 5, steps: [SET k$i 10 PX 10]}
  - advance: 40ms
  - {cmd: BITCOUNT k0 0 -1, expect: 0}
  - {cmd: BITPOS k1 1, expect: -1}
  - {cmd: BITFIELD_RO k2 GET u8 0, expect: [0]}
  - {cmd: BITFIELD k3 GET u8 0, expect: [0]}
  - {cmd: BITFIELD k4 INCRBY u8 0 1, expect: [1]}
  - {cmd: STRLEN k4, expect: 1}
  - {cmd: PTTL k4, expect: -1}

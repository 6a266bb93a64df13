name: BITFIELD keeps the string's deadline
tags: [bitfield]
steps:
  - SET k 10 PX 60000
  - advance: 10ms
  - {cmd: BITFIELD k SET u8 0 50 INCRBY u8 0 1, expect: [49, 51]}
  - {cmd: PTTL k, expect: 59990}

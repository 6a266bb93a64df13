name: BITCOUNT, BITPOS and BITFIELD_RO move no deadline
tags: [bitcount, bitpos, bitfield_ro, reads]
steps:
  - SET k 10 PX 60000
  - advance: 10ms
  - {cmd: BITCOUNT k, expect: 5}
  - {cmd: BITPOS k 1, expect: 2}
  - {cmd: BITFIELD_RO k GET u8 8, expect: [48]}
  - {cmd: PTTL k, expect: 59990}

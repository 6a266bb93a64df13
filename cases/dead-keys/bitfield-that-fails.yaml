name: A BITFIELD whose write fails still makes its key, with no timeout, where a dead one was
tags: [bitfield]
active_expiry: off
steps:
  - SET k v PX 10
  - advance: 40ms
  - {cmd: BITFIELD k OVERFLOW FAIL INCRBY u8 0 -3, expect: [null]}
  - {cmd: PTTL k, expect: -1}

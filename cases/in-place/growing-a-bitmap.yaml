name: A bitmap keeps its deadline when a far bit makes it grow, and when a write overflows
tags: [setbit, bitfield]
steps:
  - SETBIT k 1 1
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: SETBIT k 100000 1, expect: 0}
  - {cmd: BITFIELD k SET u8 200000 255, expect: [0]}
  - {cmd: BITFIELD k OVERFLOW FAIL INCRBY u8 200000 1, expect: [null]}
  - {cmd: BITFIELD k OVERFLOW SAT INCRBY u8 200000 1, expect: [255]}
  - {cmd: BITFIELD k OVERFLOW WRAP INCRBY u8 200000 1, expect: [0]}
  - {cmd: BITCOUNT k, expect: 2}
  - {cmd: PTTL k, expect: 59990}

name: XADD takes its id from the clock, and never goes back with it
tags: [xadd, stream]
steps:
  - {cmd: XADD k * f v, expect: 1700000000000-0}
  - {cmd: XADD k * f v, expect: 1700000000000-1}
  - advance: 10ms
  - {cmd: XADD k * f v, expect: 1700000000010-0}
  - jump: -1s
  - {cmd: XADD k * f v, expect: 1700000000010-1}
  - {cmd: XADD k 1700000000010-1 f v, error: ERR}

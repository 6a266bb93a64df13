name: MINID drops the entries before a time, and leaves the deadline alone
tags: [xadd, xtrim, stream]
steps:
  - XADD k * f v
  - PEXPIRE k 60000
  - advance: 10ms
  - XADD k * f v
  - advance: 10ms
  - XADD k MINID 1700000000010 * f v
  - {cmd: XLEN k, expect: 2}
  - {cmd: XTRIM k MINID 1700000000011, expect: 1}
  - XADD k MAXLEN 1 * f w
  - {cmd: XRANGE k - +, expect: [[1700000000020-1, [f, w]]]}
  - {cmd: PTTL k, expect: 59980}

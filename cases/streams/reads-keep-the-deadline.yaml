name: Reading streams moves no deadline
tags: [xlen, xrange, xrevrange, xread, xreadgroup, stream, reads]
steps:
  - XADD k 1-1 f v
  - XADD k 2-1 f v
  - XADD k 3-1 f v
  - XADD j 1-1 f v
  - PEXPIRE k 60000
  - PEXPIRE j 50000
  - {cmd: XLEN k, expect: 3}
  - {cmd: XRANGE k (1-1 + COUNT 1, expect: [[2-1, [f, v]]]}
  - {cmd: XREVRANGE k + - COUNT 1, expect: [[3-1, [f, v]]]}
  - {cmd: XREAD COUNT 1 STREAMS k j 1-1 $, expect: [[k, [[2-1, [f, v]]]]]}
  - XGROUP CREATE k g 0
  - XGROUP CREATE j g $
  - {cmd: XREADGROUP GROUP g c COUNT 1 STREAMS k j > >, expect: [[k, [[1-1, [f, v]]]]]}
  - {cmd: XPENDING k g, expect: [1, 1-1, 1-1, [[c, 1]]]}
  - XINFO GROUPS k
  - {cmd: PTTL k, expect: 60000}
  - {cmd: PTTL j, expect: 50000}

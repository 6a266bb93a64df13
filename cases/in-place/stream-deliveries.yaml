name: XREADGROUP, XCLAIM, XAUTOCLAIM and XACK keep a stream's deadline
tags: [xreadgroup, xclaim, xautoclaim, xack, stream]
steps:
  - XADD k 1-1 f v
  - PEXPIRE k 60000
  - XGROUP CREATE k g 0
  - {cmd: XREADGROUP GROUP g a STREAMS k >, expect: [[k, [[1-1, [f, v]]]]]}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: XCLAIM k g b 0 1-1 JUSTID, expect: [1-1]}
  - {cmd: PTTL k, expect: 60000}
  - XAUTOCLAIM k g c 0 0 JUSTID
  - {cmd: PTTL k, expect: 60000}
  - {cmd: XACK k g 1-1, expect: 1}
  - {cmd: PTTL k, expect: 60000}

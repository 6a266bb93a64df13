name: XAUTOCLAIM takes only idle entries, and reading history makes an entry fresh
tags: [xautoclaim, xreadgroup, xpending, stream]
steps:
  - XADD k 1-1 f v
  - XADD k 2-1 f v
  - XADD k 3-1 f v
  - XGROUP CREATE k g 0
  - XREADGROUP GROUP g a STREAMS k >
  - advance: 100ms
  - XREADGROUP GROUP g a COUNT 1 STREAMS k 0
  - XAUTOCLAIM k g b 101 0
  - XAUTOCLAIM k g b 100 0 COUNT 1 JUSTID
  - {cmd: XPENDING k g - + 10, expect: [[1-1, a, 0, 2], [2-1, b, 0, 1], [3-1, a, 100, 1]]}

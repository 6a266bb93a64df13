name: What a claim does with a pending entry that was deleted
tags: [xautoclaim, xdel, stream]
steps:
  - XADD k 1-1 f v
  - XADD k 2-1 f v
  - XADD k 3-1 f v
  - XGROUP CREATE k g 0
  - XREADGROUP GROUP g a STREAMS k >
  - {cmd: XDEL k 1-1, expect: 1}
  - XAUTOCLAIM k g b 0 0 COUNT 1 JUSTID
  - XPENDING k g - + 10
  - {cmd: XLEN k, expect: 2}

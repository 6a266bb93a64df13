name: XCLAIM backdates a delivery with IDLE or TIME, but never into the future
tags: [xclaim, xpending, stream]
steps:
  - XADD k 1-1 f v
  - XADD k 2-1 f v
  - XADD k 3-1 f v
  - XGROUP CREATE k g $
  - {cmd: XCLAIM k g a 0 1-1 FORCE JUSTID IDLE 500, expect: [1-1]}
  - {cmd: XCLAIM k g a 0 2-1 FORCE JUSTID TIME 1699999999000 RETRYCOUNT 7, expect: [2-1]}
  - {cmd: XCLAIM k g a 0 3-1 FORCE JUSTID IDLE -500, expect: [3-1]}
  - advance: 10ms
  - {cmd: XPENDING k g - + 10, expect: [[1-1, a, 510, 1], [2-1, a, 1010, 7], [3-1, a, 10, 1]]}

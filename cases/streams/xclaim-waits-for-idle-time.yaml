name: XCLAIM takes an entry once it has been idle for exactly the given time
tags: [xclaim, xpending, stream]
steps:
  - XADD k 1-1 f v
  - XGROUP CREATE k g 0
  - XREADGROUP GROUP g a STREAMS k >
  - advance: 99ms
  - {cmd: XPENDING k g IDLE 100 - + 10, expect: []}
  - {cmd: XCLAIM k g b 100 1-1, expect: []}
  - advance: 1ms
  - {cmd: XPENDING k g IDLE 100 - + 10, expect: [[1-1, a, 100, 1]]}
  - {cmd: XCLAIM k g b 100 1-1, expect: [[1-1, [f, v]]]}
  - {cmd: XPENDING k g - + 10, expect: [[1-1, b, 0, 2]]}

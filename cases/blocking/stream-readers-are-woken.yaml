name: An entry wakes every XREAD and the first consumer of a group, and the stream keeps its deadline
tags: [xread, xreadgroup]
steps:
  - XADD k 1-1 f old
  - XGROUP CREATE k g $
  - PEXPIRE k 60000
  - {cmd: XREADGROUP GROUP g first BLOCK 0 STREAMS k >, client: a, expect: [[k, [[2-1, [f, new]]]]]}
  - {cmd: XREADGROUP GROUP g second BLOCK 100 STREAMS k >, client: b, expect: null}
  - {cmd: XREAD BLOCK 100 STREAMS k $, client: c, expect: [[k, [[2-1, [f, new]]]]]}
  - advance: 100ms
  - XADD k 2-1 f new
  - advance: 1s
  - {cmd: PTTL k, expect: 58900}

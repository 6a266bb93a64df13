name: XREAD waits on when its stream expires, and is woken by a new stream's later entry
tags: [xread]
steps:
  - XADD k 5-1 f old
  - PEXPIRE k 10
  - {cmd: XREAD BLOCK 0 STREAMS k $, client: other, expect: [[k, [[6-1, [f, new]]]]]}
  - advance: 1s
  - XADD k 1-1 f early
  - XADD k 6-1 f new
  - {cmd: PTTL k, expect: -1}

name: An entry that a reader does not want leaves its timeout as it was, except in early Redis 7.2
tags: [xread]
steps:
  - {cmd: XREAD BLOCK 100 STREAMS k 5, client: other}
  - advance: 60ms
  - {cmd: XADD k 1-1 f v, expect: 1-1}
  - advance: 60ms
  - XADD k 6-1 f v

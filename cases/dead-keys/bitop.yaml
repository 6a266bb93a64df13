name: BITOP takes a dead source as empty
tags: [bitop]
steps:
  - SET src 10 PX 10
  - advance: 40ms
  - {cmd: BITOP OR dst src, expect: 0}
  - {cmd: EXISTS dst, expect: 0}

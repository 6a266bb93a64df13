name: BITOP clears the destination's timeout and keeps the source's
tags: [bitop, store]
steps:
  - SET src 10 PX 60000
  - SET dst 10 PX 30000
  - {cmd: BITOP OR dst src, expect: 2}
  - {cmd: PTTL dst, expect: -1}
  - {cmd: PTTL src, expect: 60000}

name: MGET finds a dead key missing
tags: [mget]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: MGET k, expect: [null]}

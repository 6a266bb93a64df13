name: TOUCH finds a dead key missing
tags: [touch]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: TOUCH k, expect: 0}

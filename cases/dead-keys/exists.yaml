name: EXISTS finds a dead key missing
tags: [exists]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: EXISTS k, expect: 0}

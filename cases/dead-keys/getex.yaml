name: GETEX does not bring a dead key back
tags: [getex]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: GETEX k PERSIST, expect: null}
  - {cmd: EXISTS k, expect: 0}

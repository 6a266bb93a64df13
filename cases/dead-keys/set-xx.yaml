name: SET XX does not bring a dead key back
tags: [set]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: SET k new XX, expect: null}
  - {cmd: EXISTS k, expect: 0}

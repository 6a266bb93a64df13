name: GETDEL finds a dead key missing
tags: [getdel]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: GETDEL k, expect: null}

name: GET finds a dead key missing
tags: [get]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: GET k, expect: null}

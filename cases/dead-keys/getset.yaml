name: GETSET over a dead key starts afresh, with no timeout
tags: [getset]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: GETSET k new, expect: null}
  - {cmd: PTTL k, expect: -1}
  - {cmd: GET k, expect: new}

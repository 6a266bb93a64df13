name: SET KEEPTTL over a dead key starts afresh, with no timeout
tags: [set]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: SET k new KEEPTTL, expect: OK}
  - {cmd: PTTL k, expect: -1}
  - {cmd: GET k, expect: new}

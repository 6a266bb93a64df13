name: SET GET over a dead key starts afresh, with no timeout
tags: [set, get]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: SET k new GET, expect: null}
  - {cmd: PTTL k, expect: -1}
  - {cmd: GET k, expect: new}

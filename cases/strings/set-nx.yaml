name: SET NX sets its timeout only when it stores the value
tags: [set]
steps:
  - {cmd: SET k a NX PX 60000, expect: OK}
  - {cmd: SET k b NX PX 30000, expect: null}
  - {cmd: SET k c NX, expect: null}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: GET k, expect: a}

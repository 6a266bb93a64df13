name: SET NX fails at exactly the deadline and succeeds a millisecond later
tags: [set]
steps:
  - {cmd: SET lock a NX PX 20, expect: OK}
  - advance: 20ms
  - {cmd: SET lock b NX PX 20, expect: null}
  - advance: 1ms
  - {cmd: SET lock b NX PX 20, expect: OK}

name: SET EXAT stores a value with a deadline in Unix seconds, in place of any other
tags: [set]
steps:
  - SET old v PX 30000
  - advance: 10ms
  - {cmd: SET new v EXAT 1700000060, expect: OK}
  - {cmd: PTTL new, expect: 59990}
  - {cmd: SET old w EXAT 1700000060, expect: OK}
  - {cmd: PTTL old, expect: 59990}
  - {cmd: GET old, expect: w}

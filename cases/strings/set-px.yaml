name: SET PX stores a value with a timeout in milliseconds, in place of any other
tags: [set]
steps:
  - SET old v PX 30000
  - advance: 10ms
  - {cmd: SET new v PX 60123, expect: OK}
  - {cmd: PTTL new, expect: 60123}
  - {cmd: SET old w PX 60123, expect: OK}
  - {cmd: PTTL old, expect: 60123}
  - {cmd: GET old, expect: w}

name: SET EX stores a value with a timeout in seconds, in place of any other
tags: [set]
steps:
  - SET old v PX 30000
  - advance: 10ms
  - {cmd: SET new v EX 60, expect: OK}
  - {cmd: PTTL new, expect: 60000}
  - {cmd: SET old w EX 60, expect: OK}
  - {cmd: PTTL old, expect: 60000}
  - {cmd: GET old, expect: w}

name: Reading a string does not move its deadline
tags: [reads]
steps:
  - SET k 10 PX 60000
  - advance: 10ms
  - {cmd: GET k, expect: 10}
  - {cmd: MGET k, expect: [10]}
  - {cmd: STRLEN k, expect: 2}
  - {cmd: GETRANGE k 0 0, expect: 1}
  - {cmd: GETBIT k 2, expect: 1}
  - {cmd: PTTL k, expect: 59990}

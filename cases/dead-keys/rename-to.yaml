name: RENAME to a dead key does not inherit its deadline
tags: [rename]
steps:
  - SET src new
  - SET dst 10 PX 10
  - advance: 40ms
  - {cmd: RENAME src dst, expect: OK}
  - {cmd: PTTL dst, expect: -1}
  - {cmd: GET dst, expect: new}

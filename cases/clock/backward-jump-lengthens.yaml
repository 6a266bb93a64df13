name: Setting the clock back lengthens what is left
tags: [jump]
steps:
  - SET k v EX 10
  - jump: -1h
  - {cmd: PTTL k, expect: 3610000}
  - advance: 1h
  - {cmd: PTTL k, expect: 10000}
  - advance: 10001ms
  - {cmd: GET k, expect: null}

name: A timeout set after a jump counts from the new time
tags: [jump]
steps:
  - jump: -1h
  - {cmd: TIME, expect: [1699996400, 0]}
  - SET k v EX 10
  - jump: 1h
  - {cmd: GET k, expect: null}

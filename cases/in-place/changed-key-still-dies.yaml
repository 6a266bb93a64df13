name: A key that was changed in place dies at its deadline
tags: [incr, append]
steps:
  - SET k 1 PX 400
  - {cmd: INCR k, expect: 2}
  - {cmd: APPEND k 0, expect: 2}
  - advance: 500ms
  - {cmd: GET k, expect: null}

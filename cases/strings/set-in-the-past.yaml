name: SET with a deadline in the past succeeds, and neither value can be read
tags: [set]
steps:
  - SET a old
  - {cmd: SET a new EXAT 1, expect: OK}
  - {cmd: GET a, expect: null}
  - {cmd: SET b new PXAT 1699999940000, expect: OK}
  - {cmd: GET b, expect: null}

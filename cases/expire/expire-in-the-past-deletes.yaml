name: EXPIRE with a timeout of zero or less deletes the key
tags: [expire]
steps:
  - SET a v
  - {cmd: EXPIRE a 0, expect: 1}
  - {cmd: EXISTS a, expect: 0}
  - SET b v PX 60000
  - {cmd: EXPIRE b -1, expect: 1}
  - {cmd: EXISTS b, expect: 0}
  - {cmd: EXPIRE b -1, expect: 0}

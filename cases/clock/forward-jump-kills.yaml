name: Setting the clock 2000 seconds forward kills a key with 1000 to live
tags: [jump]
steps:
  - SET k v EX 1000
  - jump: 2000s
  - {cmd: GET k, expect: null}

name: MSETNX that finds its last key present changes no timeout
tags: [msetnx]
steps:
  - SET b 1 PX 60000
  - {cmd: MSETNX a 2 b 2, expect: 0}
  - {cmd: PTTL b, expect: 60000}

name: MSETNX that finds one key present changes no timeout
tags: [msetnx]
steps:
  - SET a 1 PX 60000
  - {cmd: MSETNX a 2 b 2, expect: 0}
  - {cmd: PTTL a, expect: 60000}
  - {cmd: EXISTS b, expect: 0}

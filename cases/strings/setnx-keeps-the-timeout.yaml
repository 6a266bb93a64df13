name: SETNX on an existing key keeps its timeout
tags: [setnx]
steps:
  - SET k a PX 60000
  - {cmd: SETNX k b, expect: 0}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: GET k, expect: a}

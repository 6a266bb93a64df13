name: DECR and INCRBY on a dead key count from zero, with no timeout
tags: [decr, incrby]
steps:
  - SET a 10 PX 10
  - SET b 10 PX 10
  - advance: 40ms
  - {cmd: DECR a, expect: -1}
  - {cmd: PTTL a, expect: -1}
  - {cmd: INCRBY b 5, expect: 5}
  - {cmd: PTTL b, expect: -1}

name: HMSET and HINCRBYFLOAT on a dead hash start afresh, with no timeout
tags: [hmset, hincrbyfloat]
steps:
  - HSET a f 1 g 2
  - PEXPIRE a 10
  - HSET b f 1 g 2
  - PEXPIRE b 10
  - advance: 40ms
  - {cmd: HMSET a f 5, expect: OK}
  - {cmd: PTTL a, expect: -1}
  - {cmd: HINCRBYFLOAT b f 0.5, expect: 0.5}
  - {cmd: PTTL b, expect: -1}

name: HSETNX on a dead hash starts afresh, with no timeout
tags: [hsetnx]
steps:
  - HSET k f 1 g 2
  - PEXPIRE k 10
  - advance: 40ms
  - {cmd: HSETNX k f 5, expect: 1}
  - {cmd: PTTL k, expect: -1}
  - {cmd: HGETALL k, expect: [f, 5]}

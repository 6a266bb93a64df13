name: HSET on a dead hash starts afresh, with no timeout
tags: [hset]
steps:
  - HSET k f 1 g 2
  - PEXPIRE k 10
  - advance: 40ms
  - {cmd: HSET k f 5, expect: 1}
  - {cmd: PTTL k, expect: -1}
  - {cmd: HGETALL k, expect: [f, 5]}

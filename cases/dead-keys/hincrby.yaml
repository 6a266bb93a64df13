name: HINCRBY on a dead hash starts afresh, with no timeout
tags: [hincrby]
steps:
  - HSET k f 1 g 2
  - PEXPIRE k 10
  - advance: 40ms
  - {cmd: HINCRBY k f 5, expect: 5}
  - {cmd: PTTL k, expect: -1}
  - {cmd: HLEN k, expect: 1}

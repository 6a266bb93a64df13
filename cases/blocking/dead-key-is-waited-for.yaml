name: A client blocks on a dead list, and the list that wakes it has no timeout
tags: [blpop]
steps:
  - RPUSH k old
  - PEXPIRE k 10
  - advance: 40ms
  - {cmd: BLPOP k 0, client: other, expect: [k, a]}
  - RPUSH k a b
  - {cmd: PTTL k, expect: -1}

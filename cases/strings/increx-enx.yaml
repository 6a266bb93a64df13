name: INCREX ENX sets a timeout only on a key that has none
tags: [increx]
requires: [redis >= 8.8]
steps:
  - {cmd: INCREX k EX 60 ENX, expect: [1, 1]}
  - advance: 10ms
  - {cmd: INCREX k EX 60 ENX, expect: [2, 1]}
  - {cmd: PTTL k, expect: 59990}

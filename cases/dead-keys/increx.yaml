name: INCREX ENX over a dead key counts from zero and sets its timeout
tags: [increx]
requires: [redis >= 8.8]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: INCREX k EX 60 ENX, expect: [1, 1]}
  - {cmd: PTTL k, expect: 60000}

name: HSETEX on a dead hash starts afresh, and the key has no timeout
tags: [hsetex]
requires: [redis >= 8.0, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - PEXPIRE h 10
  - advance: 40ms
  - {cmd: HSETEX h EX 60 FIELDS 1 f 5, expect: 1}
  - {cmd: HGETALL h, expect: [f, 5]}
  - {cmd: PTTL h, expect: -1}

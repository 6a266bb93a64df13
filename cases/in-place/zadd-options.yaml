name: ZADD keeps the deadline whatever its options
tags: [zadd]
steps:
  - ZADD k 1 a 2 b 3 c
  - PEXPIRE k 60000
  - {cmd: ZADD k NX CH 9 a, expect: 0}
  - {cmd: ZADD k XX 9 x, expect: 0}
  - {cmd: ZADD k GT CH 0 a, expect: 0}
  - {cmd: ZADD k LT CH 9 a, expect: 0}
  - {cmd: ZADD k CH 5 a, expect: 1}
  - {cmd: ZADD k INCR 2 a, expect: 7}
  - {cmd: PTTL k, expect: 60000}

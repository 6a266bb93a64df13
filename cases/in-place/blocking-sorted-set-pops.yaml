name: BZPOPMIN and BZPOPMAX that need not wait keep the deadline
tags: [bzpopmin, bzpopmax]
steps:
  - ZADD k 1 a 2 b 3 c
  - PEXPIRE k 60000
  - {cmd: BZPOPMIN k 1, expect: [k, a, 1]}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: BZPOPMAX k 1, expect: [k, c, 3]}
  - {cmd: PTTL k, expect: 60000}

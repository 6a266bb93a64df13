name: BLPOP and BRPOP that need not wait keep the deadline
tags: [blpop, brpop]
steps:
  - RPUSH k a b c
  - PEXPIRE k 60000
  - {cmd: BLPOP k 1, expect: [k, a]}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: BRPOP k 1, expect: [k, c]}
  - {cmd: PTTL k, expect: 60000}

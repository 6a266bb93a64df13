name: LPOP and RPOP with a count keep the deadline of what is left
tags: [lpop, rpop]
steps:
  - RPUSH k a b c d e
  - PEXPIRE k 60000
  - {cmd: LPOP k 2, expect: [a, b]}
  - {cmd: RPOP k 2, expect: [e, d]}
  - {cmd: PTTL k, expect: 60000}

name: A BLPOP that had to wait keeps the deadline of the list that wakes it
tags: [blpop]
steps:
  - {cmd: BLPOP k 0, client: other, expect: [k, a]}
  - MULTI
  - RPUSH k a b
  - PEXPIRE k 60000
  - {cmd: EXEC, expect: [2, 1]}
  - {cmd: LRANGE k 0 -1, expect: [b]}
  - {cmd: PTTL k, expect: 60000}

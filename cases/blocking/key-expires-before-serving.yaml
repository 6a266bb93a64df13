name: A list that is given a past deadline in the transaction that makes it wakes nobody
tags: [blpop]
steps:
  - {cmd: BLPOP k 0, client: other, expect: [k, later]}
  - MULTI
  - RPUSH k lost
  - PEXPIRE k 0
  - EXEC
  - RPUSH k later

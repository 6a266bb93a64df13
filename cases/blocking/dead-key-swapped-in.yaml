name: A dead list that SWAPDB brings in wakes nobody, and a live one keeps its deadline
tags: [blpop, swapdb]
active_expiry: off
steps:
  - {cmd: BLPOP k 0, client: other, expect: [k, a]}
  - SELECT 1
  - RPUSH k dead
  - PEXPIRE k 10
  - advance: 40ms
  - SWAPDB 0 1
  - RPUSH k a b
  - PEXPIRE k 60000
  - SWAPDB 0 1
  - SELECT 0
  - {cmd: PTTL k, expect: 60000}

name: Reading a list does not move its deadline
tags: [reads]
steps:
  - RPUSH k a b c
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: LLEN k, expect: 3}
  - {cmd: LRANGE k 0 -1, expect: [a, b, c]}
  - {cmd: LINDEX k 0, expect: a}
  - {cmd: SORT k ALPHA DESC LIMIT 0 2, expect: [c, b]}
  - {cmd: PTTL k, expect: 59990}

name: SORT_RO moves no deadline, and finds a dead weight missing
tags: [sort_ro, reads]
requires: [redis >= 7.0, valkey]
steps:
  - RPUSH k 10 9 2
  - PEXPIRE k 60000
  - SET w10 5
  - SET w9 7 PX 10
  - SET w2 6
  - {cmd: SORT_RO k ALPHA DESC LIMIT 0 2, expect: [9, 2]}
  - advance: 40ms
  - {cmd: SORT_RO k BY w* GET w*, expect: [null, 5, 6]}
  - {cmd: PTTL k, expect: 59960}

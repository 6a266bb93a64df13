name: LCS moves no deadline, and finds a dead key empty
tags: [lcs, reads]
requires: [redis >= 7.0, valkey]
steps:
  - SET k abxcde PX 60000
  - SET j abcde PX 50000
  - SET dead abc PX 10
  - {cmd: LCS k j, expect: abcde}
  - {cmd: LCS k j LEN, expect: 5}
  - {cmd: LCS k j IDX MINMATCHLEN 3 WITHMATCHLEN, expect: [matches, [[[3, 5], [2, 4], 3]], len, 5]}
  - advance: 40ms
  - {cmd: LCS k dead LEN, expect: 0}
  - {cmd: PTTL k, expect: 59960}
  - {cmd: PTTL j, expect: 49960}

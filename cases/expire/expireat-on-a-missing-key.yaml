name: EXPIREAT on a missing key answers 0 and leaves no timeout for a later key of that name
tags: [expireat]
steps:
  - {cmd: EXPIREAT k 1700000060, expect: 0}
  - {cmd: EXISTS k, expect: 0}
  - RPUSH k a
  - {cmd: PTTL k, expect: -1}

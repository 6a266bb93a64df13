name: PEXPIREAT on a missing key answers 0 and leaves no timeout for a later key of that name
tags: [pexpireat]
steps:
  - {cmd: PEXPIREAT k 1700000060000, expect: 0}
  - {cmd: EXISTS k, expect: 0}
  - RPUSH k a
  - {cmd: PTTL k, expect: -1}

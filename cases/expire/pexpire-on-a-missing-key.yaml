name: PEXPIRE on a missing key answers 0 and leaves no timeout for a later key of that name
tags: [pexpire]
steps:
  - {cmd: PEXPIRE k 60000, expect: 0}
  - {cmd: EXISTS k, expect: 0}
  - RPUSH k a
  - {cmd: PTTL k, expect: -1}

name: EXPIRE on a missing key answers 0 and leaves no timeout for a later key of that name
tags: [expire]
steps:
  - {cmd: EXPIRE k 60, expect: 0}
  - {cmd: EXISTS k, expect: 0}
  - RPUSH k a
  - {cmd: PTTL k, expect: -1}

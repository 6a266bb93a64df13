name: No condition makes EXPIRE act on a missing key
tags: [expire]
requires: [redis >= 7.0, valkey]
steps:
  - {cmd: EXPIRE k 60 NX, expect: 0}
  - {cmd: EXPIRE k 60 XX, expect: 0}
  - {cmd: EXPIRE k 60 GT, expect: 0}
  - {cmd: EXPIRE k 60 LT, expect: 0}
  - {cmd: EXISTS k, expect: 0}

name: A condition that holds lets EXPIRE delete the key
tags: [expire]
requires: [redis >= 7.0, valkey]
steps:
  - SET a v
  - {cmd: EXPIRE a -1 NX, expect: 1}
  - SET b v PX 60000
  - {cmd: EXPIRE b -1 XX, expect: 1}
  - SET c v
  - {cmd: EXPIRE c -1 LT, expect: 1}
  - {cmd: EXISTS a b c, expect: 0}

name: EXPIRE XX GT only lengthens a timeout that exists
tags: [expire, xx, gt]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: EXPIRE k 60 XX GT, expect: 0}
  - EXPIRE k 60
  - {cmd: EXPIRE k 30 XX GT, expect: 0}
  - {cmd: EXPIRE k 90 GT XX, expect: 1}
  - {cmd: PTTL k, expect: 90000}

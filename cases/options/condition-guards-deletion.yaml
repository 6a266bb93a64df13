name: A condition that fails stops EXPIRE from deleting the key
tags: [expire]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v PX 60000
  - {cmd: EXPIRE k -1 NX, expect: 0}
  - {cmd: EXPIRE k -1 GT, expect: 0}
  - {cmd: PTTL k, expect: 60000}
  - SET p v
  - {cmd: EXPIRE p -1 XX, expect: 0}
  - {cmd: EXISTS p, expect: 1}

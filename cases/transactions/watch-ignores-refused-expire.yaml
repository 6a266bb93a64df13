name: WATCH does not count an EXPIRE that changed nothing
tags: [watch, expire]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v PX 60000
  - WATCH k
  - {cmd: EXPIRE k 30 NX, client: other, expect: 0}
  - MULTI
  - GET k
  - {cmd: EXEC, expect: [v]}

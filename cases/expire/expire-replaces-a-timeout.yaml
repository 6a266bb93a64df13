name: EXPIRE replaces a timeout with a later or an earlier one
tags: [expire]
steps:
  - SET k v PX 60000
  - {cmd: EXPIRE k 90, expect: 1}
  - {cmd: PTTL k, expect: 90000}
  - {cmd: EXPIRE k 30, expect: 1}
  - {cmd: PTTL k, expect: 30000}

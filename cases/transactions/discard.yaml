name: DISCARD leaves the timeout as it was
tags: [discard]
steps:
  - SET k v PX 60000
  - MULTI
  - PERSIST k
  - {cmd: DISCARD, expect: OK}
  - {cmd: PTTL k, expect: 60000}

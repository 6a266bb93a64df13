name: PERSIST answers 0 for a permanent key and for a missing one
tags: [persist]
steps:
  - SET k v
  - {cmd: PERSIST k, expect: 0}
  - {cmd: PERSIST missing, expect: 0}
  - {cmd: PTTL k, expect: -1}

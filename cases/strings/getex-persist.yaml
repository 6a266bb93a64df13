name: GETEX PERSIST reads a value and clears its timeout
tags: [getex, persist]
steps:
  - SET k v PX 60000
  - {cmd: GETEX k PERSIST, expect: v}
  - {cmd: PTTL k, expect: -1}
  - {cmd: GETEX k PERSIST, expect: v}

name: PERSIST clears the timeout, and the key outlives its old deadline
tags: [persist]
steps:
  - SET k v PX 300
  - {cmd: PERSIST k, expect: 1}
  - {cmd: PTTL k, expect: -1}
  - advance: 500ms
  - {cmd: GET k, expect: v}

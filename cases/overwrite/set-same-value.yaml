name: SET clears the timeout even when the value is the same
tags: [set]
steps:
  - SET k v PX 60000
  - SET k v
  - {cmd: PTTL k, expect: -1}

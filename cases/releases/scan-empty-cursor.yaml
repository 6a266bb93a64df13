name: SCAN with an empty cursor keeps the deadline, whether or not it is refused
tags: [scan]
errors: allowed
steps:
  - SET k v PX 60000
  - SCAN ""
  - {cmd: PTTL k, expect: 60000}

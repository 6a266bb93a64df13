name: GETEX PXAT with the present time deletes at once
tags: [getex]
steps:
  - SET k v
  - {cmd: GETEX k PXAT 1700000000001, expect: v}
  - {cmd: PTTL k, expect: 1}
  - {cmd: GETEX k PXAT 1700000000000, expect: v}
  - {cmd: EXISTS k, expect: 0}

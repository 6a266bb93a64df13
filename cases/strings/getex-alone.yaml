name: GETEX without an option keeps the timeout
tags: [getex]
steps:
  - SET k v PX 60000
  - advance: 10ms
  - {cmd: GETEX k, expect: v}
  - {cmd: PTTL k, expect: 59990}

name: GETEX EXAT reads a value and sets a deadline in Unix seconds
tags: [getex]
steps:
  - SET k v PX 30000
  - advance: 10ms
  - {cmd: GETEX k EXAT 1700000060, expect: v}
  - {cmd: PTTL k, expect: 59990}

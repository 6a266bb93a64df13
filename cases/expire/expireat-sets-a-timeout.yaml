name: EXPIREAT sets a deadline in Unix seconds
tags: [expireat]
steps:
  - SET k v
  - advance: 10ms
  - {cmd: EXPIREAT k 1700000060, expect: 1}
  - {cmd: PTTL k, expect: 59990}
  - {cmd: GET k, expect: v}

name: A key is there before its deadline and gone after it
tags: [pexpire]
steps:
  - SET k v
  - PEXPIRE k 600
  - advance: 100ms
  - {cmd: GET k, expect: v}
  - {cmd: PTTL k, expect: 500}
  - advance: 600ms
  - {cmd: GET k, expect: null}
  - {cmd: PTTL k, expect: -2}

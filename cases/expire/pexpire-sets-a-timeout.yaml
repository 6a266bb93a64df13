name: PEXPIRE sets a timeout in milliseconds from now
tags: [pexpire]
steps:
  - SET k v
  - advance: 10ms
  - {cmd: PEXPIRE k 60123, expect: 1}
  - {cmd: PTTL k, expect: 60123}
  - {cmd: GET k, expect: v}

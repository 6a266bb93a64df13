name: EXPIRE sets a timeout in seconds from now
tags: [expire]
steps:
  - SET k v
  - advance: 10ms
  - {cmd: EXPIRE k 60, expect: 1}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: GET k, expect: v}

name: PSETEX stores a value with a timeout in milliseconds
tags: [psetex]
steps:
  - SET k old PX 30000
  - {cmd: PSETEX k 60123 v, expect: OK}
  - {cmd: PTTL k, expect: 60123}
  - {cmd: GET k, expect: v}

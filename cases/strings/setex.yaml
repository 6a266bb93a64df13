name: SETEX stores a value with a timeout in seconds
tags: [setex]
steps:
  - SET k old PX 30000
  - {cmd: SETEX k 60 v, expect: OK}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: GET k, expect: v}

name: GETEX EX reads a value and sets a timeout in seconds
tags: [getex]
steps:
  - SET k v PX 30000
  - advance: 10ms
  - {cmd: GETEX k EX 60, expect: v}
  - {cmd: PTTL k, expect: 60000}

name: GETEX PX reads a value and sets a timeout in milliseconds
tags: [getex]
steps:
  - SET k v PX 30000
  - advance: 10ms
  - {cmd: GETEX k PX 60123, expect: v}
  - {cmd: PTTL k, expect: 60123}

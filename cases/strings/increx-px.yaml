name: INCREX PX increments and sets a timeout in milliseconds
tags: [increx]
requires: [redis >= 8.8]
steps:
  - SET k 5 PX 30000
  - advance: 10ms
  - {cmd: INCREX k PX 60123, expect: [6, 1]}
  - {cmd: PTTL k, expect: 60123}

name: INCREX EX increments and sets a timeout in seconds
tags: [increx]
requires: [redis >= 8.8]
steps:
  - SET k 5 PX 30000
  - advance: 10ms
  - {cmd: INCREX k EX 60, expect: [6, 1]}
  - {cmd: PTTL k, expect: 60000}

name: A timeout of one millisecond is honoured
tags: [pexpire]
steps:
  - SET k v
  - {cmd: PEXPIRE k 1, expect: 1}
  - advance: 1ms
  - {cmd: EXISTS k, expect: 1}
  - advance: 1ms
  - {cmd: EXISTS k, expect: 0}

name: DELEX does not match the value of a dead key
tags: [delex]
requires: [redis >= 8.4]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: DELEX k IFEQ 10, expect: 0}

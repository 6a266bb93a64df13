name: SET IFEQ does not match the value of a dead key
tags: [set]
requires: [redis >= 8.4, valkey >= 8.1]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: SET k new IFEQ 10, expect: null}
  - {cmd: EXISTS k, expect: 0}

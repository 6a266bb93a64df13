name: DELIFEQ does not match the value of a dead key
tags: [delifeq]
requires: [valkey >= 9.0]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: DELIFEQ k 10, expect: 0}

name: DELIFEQ takes the key and its timeout only when the value matches
tags: [delifeq]
requires: [valkey >= 9.0]
steps:
  - SET k v PX 60000
  - {cmd: DELIFEQ k x, expect: 0}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: DELIFEQ k v, expect: 1}
  - APPEND k w
  - {cmd: PTTL k, expect: -1}

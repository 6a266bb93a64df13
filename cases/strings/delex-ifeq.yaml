name: DELEX IFEQ takes the key and its timeout only when the value matches
tags: [delex]
requires: [redis >= 8.4]
steps:
  - SET k v PX 60000
  - {cmd: DELEX k IFEQ x, expect: 0}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: DELEX k IFEQ v, expect: 1}
  - APPEND k w
  - {cmd: PTTL k, expect: -1}

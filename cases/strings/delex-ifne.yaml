name: DELEX IFNE takes the key and its timeout only when the value differs
tags: [delex]
requires: [redis >= 8.4]
steps:
  - SET k v PX 60000
  - {cmd: DELEX k IFNE v, expect: 0}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: DELEX k IFNE x, expect: 1}
  - APPEND k w
  - {cmd: PTTL k, expect: -1}

name: A holder whose lock expired cannot release its successor's with DELEX
tags: [delex]
requires: [redis >= 8.4]
steps:
  - SET lock a NX PX 20
  - advance: 200ms
  - {cmd: SET lock b NX PX 60000, client: other, expect: OK}
  - {cmd: DELEX lock IFEQ a, expect: 0}
  - {cmd: PTTL lock, expect: 60000}

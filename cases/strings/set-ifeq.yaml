name: SET IFEQ replaces the timeout only when the value matches
tags: [set]
requires: [redis >= 8.4, valkey >= 8.1]
steps:
  - SET k v PX 60000
  - {cmd: SET k v IFEQ x PX 30000, expect: null}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: SET k v IFEQ v PX 30000, expect: OK}
  - {cmd: PTTL k, expect: 30000}
  - {cmd: SET k v IFEQ v, expect: OK}
  - {cmd: PTTL k, expect: -1}

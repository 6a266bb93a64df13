name: SET IFNE replaces the timeout only when the value differs
tags: [set]
requires: [redis >= 8.4]
steps:
  - SET k v PX 60000
  - {cmd: SET k v IFNE v PX 30000, expect: null}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: SET k v IFNE x PX 30000, expect: OK}
  - {cmd: PTTL k, expect: 30000}
  - {cmd: SET k v IFNE x, expect: OK}
  - {cmd: PTTL k, expect: -1}

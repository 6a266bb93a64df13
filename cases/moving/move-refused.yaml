name: MOVE that is refused changes neither deadline
tags: [move]
steps:
  - SET k v PX 60000
  - SELECT 1
  - SET k v PX 30000
  - {cmd: MOVE k 0, expect: 0}
  - {cmd: PTTL k, expect: 30000}
  - SELECT 0
  - {cmd: PTTL k, expect: 60000}

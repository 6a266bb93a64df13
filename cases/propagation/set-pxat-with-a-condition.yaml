name: SET NX PXAT is sent with or without its condition, by release
tags: [set]
steps:
  - {cmd: SET k v NX PXAT 1700000060000, expect: OK}
  - {cmd: PTTL k, expect: 60000, propagates: []}

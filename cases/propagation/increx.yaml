name: INCREX is sent as a SET of its result
tags: [increx, set]
requires: [redis >= 8.8]
steps:
  - {cmd: INCREX k EX 60, propagates: [SET k 1 PXAT 1700000060000]}
  - {cmd: INCREX k, propagates: [SET k 2 KEEPTTL]}
  - {cmd: INCREX k PERSIST, propagates: [SET k 3]}

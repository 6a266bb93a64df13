name: SET, SETEX and PSETEX send their timeout as PXAT
tags: [set, setex, psetex]
requires: [redis >= 7.0, valkey]
steps:
  - {cmd: SET k v EX 60, propagates: [SET k v PXAT 1700000060000]}
  - {cmd: SET k v PX 60000, propagates: [SET k v PXAT 1700000060000]}
  - {cmd: SET k v EXAT 1700000060, propagates: [SET k v PXAT 1700000060000]}
  - {cmd: SETEX k 60 v, propagates: [SET k v PXAT 1700000060000]}
  - {cmd: PSETEX k 60000 v, propagates: [SET k v PXAT 1700000060000]}

name: SET KEEPTTL and INCRBYFLOAT are sent so that a replica keeps the timeout
tags: [set, incrbyfloat]
steps:
  - SET k 1 EX 60
  - {cmd: SET k 2 KEEPTTL, propagates: [SET k 2 KEEPTTL]}
  - {cmd: INCRBYFLOAT k 0.5, propagates: [SET k 2.5 KEEPTTL]}

name: On Redis, a timeout that is already over is sent as DEL
tags: [del, expire, getex]
requires: [redis]
steps:
  - SET a v
  - {cmd: EXPIRE a 0, propagates: [DEL a]}
  - SET b v
  - {cmd: GETEX b EXAT 1, propagates: [DEL b]}

name: GETEX refuses two kinds of timeout at once
tags: [getex]
steps:
  - SET k old PX 60000
  - {cmd: GETEX k EX 30 PX 30000, error: ERR syntax error}
  - {cmd: GETEX k PX 30000 PXAT 1700000030000, error: ERR syntax error}
  - {cmd: GETEX k EX 30 PERSIST, error: ERR syntax error}
  - {cmd: GETEX k PERSIST PX 30000, error: ERR syntax error}
  - {cmd: GETEX k KEEPTTL, error: ERR syntax error}
  - {cmd: PTTL k, expect: 60000}

name: SET refuses two kinds of timeout at once
tags: [set]
steps:
  - SET k old PX 60000
  - {cmd: SET k new EX 30 PX 30000, error: ERR syntax error}
  - {cmd: SET k new PX 30000 PXAT 1700000030000, error: ERR syntax error}
  - {cmd: SET k new EX 30 KEEPTTL, error: ERR syntax error}
  - {cmd: SET k new KEEPTTL PX 30000, error: ERR syntax error}
  - {cmd: SET k new PERSIST, error: ERR syntax error}
  - {cmd: PTTL k, expect: 60000}

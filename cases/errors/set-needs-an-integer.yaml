name: SET refuses a time that is missing or not an integer
tags: [set]
steps:
  - SET k old PX 60000
  - {cmd: SET k new EX 1.5, error: ERR value is not an integer}
  - {cmd: SET k new PX soon, error: ERR value is not an integer}
  - {cmd: SET k new EX, error: ERR syntax error}
  - {cmd: GET k, expect: old}
  - {cmd: PTTL k, expect: 60000}

name: GETEX refuses a time that is missing or not an integer
tags: [getex]
steps:
  - SET k old PX 60000
  - {cmd: GETEX k EX 1.5, error: ERR value is not an integer}
  - {cmd: GETEX k PX soon, error: ERR value is not an integer}
  - {cmd: GETEX k EX, error: ERR syntax error}
  - {cmd: GET k, expect: old}
  - {cmd: PTTL k, expect: 60000}

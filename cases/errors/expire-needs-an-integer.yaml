name: EXPIRE refuses a time that is not a 64-bit integer, and keeps the old timeout
tags: [expire]
steps:
  - SET k v PX 60000
  - {cmd: EXPIRE k ten, error: ERR value is not an integer}
  - {cmd: EXPIRE k 1.5, error: ERR value is not an integer}
  - {cmd: EXPIRE k "", error: ERR value is not an integer}
  - {cmd: EXPIRE k 9223372036854775808, error: ERR value is not an integer}
  - {cmd: PTTL k, expect: 60000}

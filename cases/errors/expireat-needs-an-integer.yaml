name: EXPIREAT refuses a time that is not a 64-bit integer, and keeps the old timeout
tags: [expireat]
steps:
  - SET k v PX 60000
  - {cmd: EXPIREAT k ten, error: ERR value is not an integer}
  - {cmd: EXPIREAT k 1.5, error: ERR value is not an integer}
  - {cmd: EXPIREAT k "", error: ERR value is not an integer}
  - {cmd: EXPIREAT k 9223372036854775808, error: ERR value is not an integer}
  - {cmd: PTTL k, expect: 60000}

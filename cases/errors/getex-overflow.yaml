name: GETEX refuses a time that overflows
tags: [getex, overflow]
requires: [redis >= 7.0, valkey]
steps:
  - SET k old PX 60000
  - {cmd: GETEX k EX 9223372036854776, error: ERR invalid expire time}
  - {cmd: GETEX k EXAT 9223372036854776, error: ERR invalid expire time}
  - {cmd: GETEX k PX 9223372036854775807, error: ERR invalid expire time}
  - {cmd: GET k, expect: old}
  - {cmd: PTTL k, expect: 60000}

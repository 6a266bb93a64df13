name: SET refuses a time that overflows
tags: [set, overflow]
requires: [redis >= 7.0, valkey]
steps:
  - SET k old PX 60000
  - {cmd: SET k new EX 9223372036854776, error: ERR invalid expire time}
  - {cmd: SET k new EXAT 9223372036854776, error: ERR invalid expire time}
  - {cmd: SET k new PX 9223372036854775807, error: ERR invalid expire time}
  - {cmd: GET k, expect: old}
  - {cmd: PTTL k, expect: 60000}

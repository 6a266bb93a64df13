name: SETEX and PSETEX refuse a time that overflows
tags: [setex, psetex, overflow]
requires: [redis >= 7.0, valkey]
steps:
  - {cmd: SETEX k 9223372036854776 v, error: ERR invalid expire time}
  - {cmd: PSETEX k 9223372036854775807 v, error: ERR invalid expire time}
  - {cmd: EXISTS k, expect: 0}

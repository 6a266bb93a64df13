name: EXPIRETIME of the largest deadline rounds up without overflowing
tags: [expiretime, overflow]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: PEXPIREAT k 9223372036854775807, expect: 1}
  - {cmd: EXPIRETIME k, expect: 9223372036854776}

name: PEXPIREAT and EXPIREAT accept the largest deadline that fits
tags: [pexpireat, expireat, overflow, boundary]
steps:
  - SET k v
  - {cmd: PEXPIREAT k 9223372036854775807, expect: 1}
  - {cmd: PTTL k, expect: 9223370336854775807}
  - {cmd: EXPIREAT k 9223372036854775, expect: 1}
  - {cmd: PTTL k, expect: 9223370336854775000}

name: EXPIRETIME of the largest deadline rounds up, and leaves the deadline as it was
description: >-
  The rounding overflows in C, so a build without optimisation answers with a negative time.
tags: [expiretime, overflow, defect]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: PEXPIREAT k 9223372036854775807, expect: 1}
  - EXPIRETIME k
  - {cmd: PEXPIRETIME k, expect: 9223372036854775807}

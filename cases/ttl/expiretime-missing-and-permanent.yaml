name: EXPIRETIME and PEXPIRETIME answer -2 for a missing key and -1 for a permanent one
tags: [expiretime, pexpiretime]
requires: [redis >= 7.0, valkey]
steps:
  - {cmd: EXPIRETIME k, expect: -2}
  - {cmd: PEXPIRETIME k, expect: -2}
  - SET k v
  - {cmd: EXPIRETIME k, expect: -1}
  - {cmd: PEXPIRETIME k, expect: -1}

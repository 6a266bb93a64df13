name: PEXPIREAT replaces a timeout with a later or an earlier one
tags: [pexpireat]
steps:
  - SET k v PX 60000
  - {cmd: PEXPIREAT k 1700000090000, expect: 1}
  - {cmd: PTTL k, expect: 90000}
  - {cmd: PEXPIREAT k 1700000030000, expect: 1}
  - {cmd: PTTL k, expect: 30000}

name: EXPIREAT replaces a timeout with a later or an earlier one
tags: [expireat]
steps:
  - SET k v PX 60000
  - {cmd: EXPIREAT k 1700000090, expect: 1}
  - {cmd: PTTL k, expect: 90000}
  - {cmd: EXPIREAT k 1700000030, expect: 1}
  - {cmd: PTTL k, expect: 30000}

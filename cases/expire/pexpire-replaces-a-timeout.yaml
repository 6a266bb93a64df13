name: PEXPIRE replaces a timeout with a later or an earlier one
tags: [pexpire]
steps:
  - SET k v PX 60000
  - {cmd: PEXPIRE k 90000, expect: 1}
  - {cmd: PTTL k, expect: 90000}
  - {cmd: PEXPIRE k 30000, expect: 1}
  - {cmd: PTTL k, expect: 30000}

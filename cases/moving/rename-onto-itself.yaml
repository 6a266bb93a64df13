name: RENAME and RENAMENX of a key onto itself keep its deadline
tags: [rename, renamenx]
steps:
  - SET k v PX 60000
  - {cmd: RENAME k k, expect: OK}
  - {cmd: RENAMENX k k, expect: 0}
  - {cmd: PTTL k, expect: 60000}

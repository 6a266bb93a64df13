name: After UNWATCH a key may expire without aborting the transaction
tags: [unwatch]
steps:
  - SET k v PX 200
  - WATCH k
  - UNWATCH
  - advance: 300ms
  - MULTI
  - GET k
  - {cmd: EXEC, expect: [null]}

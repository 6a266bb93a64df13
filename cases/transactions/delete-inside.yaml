name: EXPIRE 0 deletes at once inside a transaction
tags: [expire]
steps:
  - SET k v
  - MULTI
  - EXPIRE k 0
  - EXISTS k
  - {cmd: EXEC, expect: [1, 0]}

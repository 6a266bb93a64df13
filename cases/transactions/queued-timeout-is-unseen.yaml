name: Another client sees no timeout until EXEC
tags: [exec]
steps:
  - SET k v
  - MULTI
  - EXPIRE k 60
  - {cmd: PTTL k, client: other, expect: -1}
  - {cmd: EXEC, expect: [1]}
  - {cmd: PTTL k, client: other, expect: 60000}

name: A transaction that is refused sets no timeout
tags: [multi, exec]
steps:
  - SET k v
  - MULTI
  - EXPIRE k 60
  - {cmd: EXPIRE k, error: ERR wrong number of arguments}
  - {cmd: EXEC, error: EXECABORT}
  - {cmd: PTTL k, expect: -1}

name: A full server refuses a transaction that would store a volatile key
tags: [maxmemory, exec]
errors: allowed
steps:
  - SET a v
  - MULTI
  - SET b v EX 100
  - {cmd: CONFIG SET maxmemory 1, client: operator}
  - {cmd: EXEC, error: EXECABORT}
  - MULTI
  - EXPIRE a 100
  - EXEC
  - {cmd: EXISTS b, expect: 0}

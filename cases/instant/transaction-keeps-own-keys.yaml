name: A key that a transaction gives a short timeout lives to its end
tags: [multi, set]
steps:
  - MULTI
  - SET k v PX 1
  - GET k
  - {cmd: EXEC, takes: 1s, expect: [OK, v]}

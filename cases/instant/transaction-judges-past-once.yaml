name: A deadline that passes during a transaction is past for all of its commands or for none
tags: [multi, pexpireat]
requires: [redis >= 7.2, valkey]
steps:
  - MSET a v b v
  - MULTI
  - PEXPIREAT a 1700000000100
  - PEXPIREAT b 1700000000100
  - EXISTS a b
  - {cmd: EXEC, takes: 1s, expect: {one_of: [[1, 1, 2], [1, 1, 0]]}}

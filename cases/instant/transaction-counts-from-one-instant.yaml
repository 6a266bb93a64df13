name: Every timeout in a transaction counts from the same instant
tags: [multi, expire, pexpire, set, getex, restore, pttl]
requires: [redis >= 7.2, valkey]
steps:
  - MSET a v b v c v
  - MULTI
  - EXPIRE a 5
  - PEXPIRE b 5000
  - GETEX c PX 5000
  - SET d v PX 5000
  - 'RESTORE e 5000 "\x00\x01v\t\x00A\xfa\x9f~M\xbe\xe9\x7f"'
  - PTTL a
  - {cmd: EXEC, takes: 1s, expect: [1, 1, v, OK, OK, 5000]}
  - {cmd: PTTL a, save: left, expect: {one_of: [4000, 5000]}}
  - {cmd: PTTL b, expect: {saved: left}}
  - {cmd: PTTL c, expect: {saved: left}}
  - {cmd: PTTL d, expect: {saved: left}}
  - {cmd: PTTL e, expect: {saved: left}}

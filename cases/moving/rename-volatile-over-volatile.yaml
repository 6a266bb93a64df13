name: RENAME replaces the destination's deadline, whether earlier or later
tags: [rename]
steps:
  - SET a v PX 60000
  - SET b v PX 30000
  - SET c v PX 90000
  - RENAME a b
  - {cmd: PTTL b, expect: 60000}
  - RENAME b c
  - {cmd: PTTL c, expect: 60000}

name: EXPIRE and SET EX count from the present millisecond, not from the start of the second
tags: [expire, set]
steps:
  - advance: 300ms
  - SET a v EX 60
  - {cmd: PTTL a, expect: 60000}
  - EXPIRE a 30
  - {cmd: PTTL a, expect: 30000}
  - advance: 500ms
  - SET b v EX 60
  - {cmd: PTTL b, expect: 60000}
  - EXPIRE b 30
  - {cmd: PTTL b, expect: 30000}

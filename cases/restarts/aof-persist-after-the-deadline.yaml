name: A key made permanent in the AOF survives a replay after its old deadline
tags: [aof]
persistence: aof
steps:
  - SET a v EX 10
  - PERSIST a
  - SET b v
  - EXPIRE b 10
  - EXPIRE b 1000
  - crash: primary
  - advance: 100s
  - start: primary
  - {cmd: PTTL a, expect: -1}
  - {cmd: PTTL b, expect: 900000}

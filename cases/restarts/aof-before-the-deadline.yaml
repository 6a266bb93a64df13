name: Time passes for keys in an AOF while the server is down
tags: [aof]
persistence: aof
steps:
  - SET a v EX 100
  - SET b v
  - EXPIRE b 200
  - SET c v
  - crash: primary
  - advance: 40s
  - start: primary
  - {cmd: PTTL a, expect: 60000}
  - {cmd: PTTL b, expect: 160000}
  - {cmd: PTTL c, expect: -1}

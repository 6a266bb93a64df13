name: Time passes for keys in an RDB file while the server is down
tags: [rdb]
persistence: rdb
steps:
  - SET a v EX 100
  - SET b v
  - EXPIRE b 200
  - SET c v
  - stop: primary
  - advance: 40s
  - start: primary
  - {cmd: PTTL a, expect: 60000}
  - {cmd: PTTL b, expect: 160000}
  - {cmd: PTTL c, expect: -1}

name: A key in an AOF whose deadline passed while the server was down is gone
tags: [aof]
persistence: aof
steps:
  - SET k v EX 100
  - SET other v
  - crash: primary
  - advance: 100001ms
  - start: primary
  - DBSIZE
  - {cmd: GET k, expect: null}
  - {cmd: DBSIZE, expect: 1}

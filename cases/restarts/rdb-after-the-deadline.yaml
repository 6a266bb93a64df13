name: A key in an RDB file whose deadline passed while the server was down is gone
tags: [rdb]
persistence: rdb
steps:
  - SET k v EX 100
  - SET other v
  - stop: primary
  - advance: 100001ms
  - start: primary
  - DBSIZE
  - {cmd: GET k, expect: null}
  - {cmd: DBSIZE, expect: 1}

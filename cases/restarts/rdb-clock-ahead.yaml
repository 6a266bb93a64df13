name: An RDB file loaded under a clock far ahead loses its volatile keys for good
tags: [rdb, jump]
persistence: rdb
steps:
  - SET k v EX 1000
  - SET permanent v
  - stop: primary
  - jump: 2000s
  - start: primary
  - {cmd: DBSIZE, expect: 1}
  - jump: -2000s
  - {cmd: GET k, expect: null}

name: An RDB file loaded under a clock that is behind gives its keys longer
tags: [rdb, jump]
persistence: rdb
steps:
  - SET k v EX 100
  - stop: primary
  - jump: -1h
  - start: primary
  - {cmd: PTTL k, expect: 3700000}

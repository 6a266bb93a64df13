name: A key loaded from an RDB file at exactly its deadline is alive for that millisecond
tags: [rdb, boundary]
persistence: rdb
steps:
  - SET k v EX 100
  - stop: primary
  - advance: 100s
  - start: primary
  - {cmd: PTTL k, expect: 0}
  - advance: 1ms
  - {cmd: GET k, expect: null}

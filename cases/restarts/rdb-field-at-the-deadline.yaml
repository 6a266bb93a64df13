name: A field loaded from an RDB file at exactly its deadline is alive for that millisecond
tags: [rdb, fields, boundary]
requires: [redis >= 7.4, valkey >= 9.0]
persistence: rdb
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 100000 FIELDS 1 f
  - stop: primary
  - advance: 100s
  - start: primary
  - {cmd: HGET h f, expect: 1}
  - advance: 1ms
  - {cmd: HGET h f, expect: null}

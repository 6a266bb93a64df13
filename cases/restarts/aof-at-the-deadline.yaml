name: A key loaded from an AOF at exactly its deadline is alive for that millisecond
tags: [aof, boundary]
persistence: aof
steps:
  - SET k v EX 100
  - crash: primary
  - advance: 100s
  - start: primary
  - {cmd: PTTL k, expect: 0}
  - advance: 1ms
  - {cmd: GET k, expect: null}

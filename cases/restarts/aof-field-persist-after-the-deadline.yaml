name: A field made permanent in the AOF leaves its hash whole after a replay past its old deadline
tags: [aof, fields]
requires: [redis >= 7.4, valkey >= 9.0]
persistence: aof
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10000 FIELDS 1 f
  - {cmd: HPERSIST h FIELDS 1 f, expect: [1]}
  - crash: primary
  - advance: 100s
  - start: primary
  - HGET h f
  - {cmd: HGET h g, expect: 2}

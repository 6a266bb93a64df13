name: A field that was changed in the AOF is still dead after a replay past its deadline
tags: [aof, fields]
requires: [redis >= 7.4, valkey >= 9.0]
persistence: aof
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10000 FIELDS 1 f
  - {cmd: HINCRBY h f 1, expect: 2}
  - crash: primary
  - advance: 100s
  - start: primary
  - {cmd: HGET h f, expect: null}
  - {cmd: HGET h g, expect: 2}

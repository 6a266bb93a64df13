name: A field whose deadline passed while the server was down is hidden, whether or not it is loaded
tags: [rdb, fields]
requires: [redis >= 7.4, valkey >= 9.0]
persistence: rdb
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10000 FIELDS 1 f
  - stop: primary
  - advance: 40s
  - start: primary
  - {cmd: HLEN h, expect: {between: [1, 2]}}
  - {cmd: HGETALL h, expect: [g, 2]}

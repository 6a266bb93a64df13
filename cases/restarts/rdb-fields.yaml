name: Time passes for fields in an RDB file while the server is down
tags: [rdb, fields]
requires: [redis >= 7.4, valkey >= 9.0]
persistence: rdb
steps:
  - HSET h f 1 g 2 k 3
  - HEXPIRE h 10 FIELDS 1 f
  - HEXPIRE h 100 FIELDS 1 g
  - stop: primary
  - advance: 40s
  - start: primary
  - {cmd: HPTTL h FIELDS 3 f g k, expect: [-2, 60000, -1]}
  - {cmd: HGETALL h, expect: [g, 2, k, 3]}
  - advance: 100ms
  - {cmd: HLEN h, expect: 2}

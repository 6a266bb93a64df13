name: In RESP3, HGETALL leaves a dead field out of its map
tags: [hgetall, fields]
requires: [redis >= 7.4, valkey >= 9.0]
protocol: 3
steps:
  - HSET h f 1 g 2
  - {cmd: HPEXPIRE h 10 FIELDS 2 f x, expect: [1, -2]}
  - advance: 40ms
  - {cmd: HGETALL h, expect: [g, 2]}
  - {cmd: HGET h f, expect: null}

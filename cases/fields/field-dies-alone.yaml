name: A field dies at its deadline and the rest of the hash stays
tags: [hpexpire]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 500 FIELDS 1 f
  - advance: 100ms
  - {cmd: HGET h f, expect: 1}
  - advance: 600ms
  - {cmd: HGETALL h, expect: [g, 2]}
  - {cmd: PTTL h, expect: -1}

name: HPERSIST does not bring a dead field back
tags: [hpersist]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - {cmd: HPERSIST h FIELDS 1 f, expect: [-2]}
  - {cmd: HGET h f, expect: null}

name: EXEC aborts when the background cycle reclaims a field of a hash under WATCH
tags: [exec, watch, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 20 FIELDS 1 f
  - WATCH h
  - {advance: 100ms, events: [hexpired h]}
  - MULTI
  - HGET h g
  - {cmd: EXEC, expect: null}

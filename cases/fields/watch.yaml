name: WATCH counts a timeout set by HEXPIRE as a change
tags: [watch, hexpire]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - WATCH h
  - {cmd: HEXPIRE h 60 FIELDS 1 f, client: other}
  - MULTI
  - HGET h f
  - {cmd: EXEC, expect: null}

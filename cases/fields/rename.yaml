name: RENAME carries the fields' deadlines
tags: [rename]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - RENAME h new
  - {cmd: HPTTL new FIELDS 2 f g, expect: [60000, -1]}

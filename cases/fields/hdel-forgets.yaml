name: HDEL takes the timeout with the field
tags: [hdel]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - {cmd: HDEL h f, expect: 1}
  - {cmd: HINCRBY h f 1, expect: 1}
  - {cmd: HPTTL h FIELDS 1 f, expect: [-1]}

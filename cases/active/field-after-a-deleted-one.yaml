name: A field given a timeout after HDEL of a later one is hidden on time and reclaimed by the later deadline
description: >-
  Redis 7.4.0 leaves the hash scheduled for the deadline of the deleted field.
tags: [hdel, tick, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2 k 3
  - HPEXPIRE h 2000 FIELDS 1 f
  - HDEL h f
  - HPEXPIRE h 100 FIELDS 1 g
  - advance: 200ms
  - {cmd: HKEYS h, expect: [k]}
  - advance: 2s
  - {cmd: HLEN h, expect: 1}

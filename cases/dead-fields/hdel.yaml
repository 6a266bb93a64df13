name: HDEL of a dead field leaves the others
description: >-
  Redis counts the dead field as deleted, and Valkey does not.
tags: [hdel]
requires: [redis >= 7.4, valkey >= 9.0]
active_expiry: off
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - HDEL h f
  - {cmd: HGETALL h, expect: [g, 2]}

name: HSET over a dead field stores a permanent value
description: >-
  Redis counts the field as updated, and Valkey as added.
tags: [hset]
requires: [redis >= 7.4, valkey >= 9.0]
active_expiry: off
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - HSET h f 5
  - {cmd: HGET h f, expect: 5}
  - {cmd: HPTTL h FIELDS 1 f, expect: [-1]}

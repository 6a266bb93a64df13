name: A field can be read at exactly its deadline and not a millisecond later
description: >-
  At the deadline Valkey reports 0 ms left, and Redis reports the field missing though it still
  reads it.
tags: [fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 20 FIELDS 1 f
  - advance: 19ms
  - {cmd: HPTTL h FIELDS 1 f, expect: [1]}
  - advance: 1ms
  - {cmd: HGET h f, expect: 1}
  - {cmd: HGETALL h, expect: [f, 1, g, 2]}
  - HPTTL h FIELDS 1 f
  - advance: 1ms
  - {cmd: HGET h f, expect: null}

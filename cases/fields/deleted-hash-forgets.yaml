name: DEL and SET take the field timeouts with the hash
tags: [del, set]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 200 FIELDS 1 f
  - DEL h
  - HINCRBY h f 1
  - {cmd: HPTTL h FIELDS 1 f, expect: [-1]}
  - HPEXPIRE h 200 FIELDS 1 f
  - SET h text
  - advance: 400ms
  - {cmd: GET h, expect: text}

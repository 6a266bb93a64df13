name: Reading a hash does not move a field's deadline
tags: [reads]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - advance: 10ms
  - {cmd: HGET h f, expect: 1}
  - {cmd: HMGET h f g, expect: [1, 2]}
  - {cmd: HEXISTS h f, expect: 1}
  - {cmd: HSTRLEN h f, expect: 1}
  - {cmd: HLEN h, expect: 2}
  - {cmd: HKEYS h, expect: [f, g]}
  - {cmd: HVALS h, expect: [1, 2]}
  - {cmd: HGETALL h, expect: [f, 1, g, 2]}
  - {cmd: HPTTL h FIELDS 1 f, expect: [59990]}

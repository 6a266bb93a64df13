name: HPERSIST clears a field's timeout and not the key's
tags: [hpersist]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 300 FIELDS 1 f
  - PEXPIRE h 60000
  - {cmd: HPERSIST h FIELDS 3 f g x, expect: [1, -1, -2]}
  - {cmd: HPTTL h FIELDS 1 f, expect: [-1]}
  - advance: 500ms
  - {cmd: HGET h f, expect: 1}
  - {cmd: PTTL h, expect: 59500}

name: The expiry of a field is no access to its hash, and HTTL is one
tags: [object, fields, httl]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HEXPIRE h 2 FIELDS 1 f
  - advance: 5s
  - {cmd: OBJECT IDLETIME h, expect: 5}
  - HTTL h FIELDS 1 g
  - {cmd: OBJECT IDLETIME h, expect: 0}

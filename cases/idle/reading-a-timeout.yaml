name: TTL, EXISTS, TYPE and walks over the keys leave a key idle
tags: [object, ttl, exists, type, scan]
steps:
  - SET a v EX 100
  - advance: 5s
  - TTL a
  - PTTL a
  - EXISTS a
  - TYPE a
  - KEYS *
  - SCAN 0 TYPE string
  - RANDOMKEY
  - WATCH a
  - {cmd: OBJECT IDLETIME a, expect: 5}
  - advance: 2s
  - {cmd: OBJECT IDLETIME a, expect: 7}

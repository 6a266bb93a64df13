name: On Redis, HPEXPIREAT accepts deadlines of up to 46 bits
tags: [hpexpireat, fields, overflow, boundary]
requires: [redis >= 7.4]
steps:
  - HSET h f 1 g 2
  - {cmd: HPEXPIREAT h 70368744177663 FIELDS 1 f, expect: [1]}
  - {cmd: HPEXPIREAT h 70368744177664 FIELDS 1 f, error: ERR invalid expire time}
  - {cmd: HPEXPIRETIME h FIELDS 1 f, expect: [70368744177663]}
  - RENAME h renamed
  - {cmd: HPEXPIRETIME renamed FIELDS 1 f, expect: [70368744177663]}
